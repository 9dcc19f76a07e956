"""A pytest plugin for `make quick`, which marks the tests that together take under a minute."""

QUICK = (
    *(
        "io/",
        "plan/",
        "cli/test_draft",
        "cli/test_outdir",
        "test_genome",
        "test_intervals",
        "test_statistics",
        "test_layers",
    ),
    *("test_manual", "test_stored_files", "test_run.py::test_the_example_gives_back"),
    *("pipeline/test_wiring", "pipeline/test_jobs", "pipeline/test_sources.py::test_generated"),
    *("reads/test_fragments", "dynamics/test_patterns", "enhancers/test_forest"),
    *("csre/test_states", "serna/test_loci", "enrichment/test_gene_sets"),
)


def pytest_configure(config):
    config.addinivalue_line("markers", "quick: part of `make quick`")


def pytest_itemcollected(item):
    if item.nodeid.removeprefix("tests/").startswith(QUICK):
        item.add_marker("quick")
