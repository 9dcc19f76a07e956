import gzip
import os
import random

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from damage import survives_damage
from regunits.errors import InputError
from regunits.genome import Genome
from regunits.io.genes import gtf as gtf_reader
from regunits.io.genes import read_genes, read_genes_once, save_genes
from regunits.targets.names import identify_genes


def invented(seed, count=12):
    """Transcripts as (gene, id, chrom, strand, exons, coding), up to three a gene."""
    rng, transcripts = random.Random(seed), []
    for gene in range(count):
        chrom, strand = rng.choice(["chr1", "chr2", "scaffold_7"]), rng.choice("+-")
        for isoform in range(rng.randint(1, 3)):
            edges = sorted(
                rng.sample(range(gene * 9000, gene * 9000 + 20_000), 2 * rng.randint(1, 4))
            )
            coding = (edges[0], edges[-1]) if rng.random() < 0.5 else None
            exons = list(zip(edges[::2], edges[1::2], strict=True))
            transcripts.append((f"G{gene}", f"T{gene}.{isoform}", chrom, strand, exons, coding))
    return transcripts


def row(chrom, type_, start, end, strand, attributes):
    return f"{chrom}\tx\t{type_}\t{start + 1}\t{end}\t.\t{strand}\t.\t{attributes}\n"


def gtf(gene, id, chrom, strand, exons, coding):
    parts = [("exon", *exon) for exon in exons] + ([("CDS", *coding)] if coding else [])
    return [row(chrom, *p, strand, f'gene_id "{gene}"; transcript_id "{id}";') for p in parts]


def gff3(gene, id, chrom, strand, exons, coding):
    parts = [("exon", *exon) for exon in exons] + ([("CDS", *coding)] if coding else [])
    head = row(chrom, "mRNA", exons[0][0], exons[-1][1], strand, f"ID={id};Parent=gene:{gene}")
    return [head] + [row(chrom, *part, strand, f"Parent={id}") for part in parts]


def listed(numbers):
    return "".join(f"{number}," for number in numbers)


def line(*fields):
    return ["\t".join(map(str, fields)) + "\n"]


def core(id, chrom, strand, exons, coding):
    starts, ends = zip(*exons, strict=True)
    coding = coding or (ends[-1], ends[-1])
    return id, chrom, strand, starts[0], ends[-1], *coding, len(exons), listed(starts), listed(ends)


def ref_gene(gene, *rest):
    return line(585, *core(*rest), 0, gene, "cmpl", "cmpl", "0,")


def gene_pred(gene, *rest):
    return line(*core(*rest), 0, gene)


def ref_flat(gene, *rest):
    return line(gene, *core(*rest))


def bed12(gene, id, chrom, strand, exons, coding):
    start, end = exons[0][0], exons[-1][1]
    blocks = listed(e - s for s, e in exons), listed(s - start for s, _ in exons)
    return line(chrom, start, end, gene, 0, strand, *(coding or (end, end)), 0, len(exons), *blocks)


BIOMART = "Gene stable ID,Gene start (bp),Gene end (bp),Chromosome/scaffold name,Strand,Gene name"
FLAVOURS = [gtf, gff3, ref_gene, gene_pred, ref_flat, bed12]


def lines(flavour, transcripts):
    return [text for transcript in transcripts for text in flavour(*transcript)]


@pytest.fixture
def read(tmp_path):
    def read_text(*texts):
        (tmp_path / "genes").write_bytes("".join(texts).encode())
        return read_genes(tmp_path / "genes")

    return read_text


def assert_same(a, b):
    for table in ("genes", "transcripts", "exons"):
        assert_frame_equal(getattr(a, table), getattr(b, table))


@pytest.mark.parametrize("flavour", FLAVOURS)
@pytest.mark.parametrize("seed", range(3))
def test_every_flavour_in_any_order_gives_the_same_genes(read, flavour, seed):
    transcripts = invented(seed)
    shuffled = lines(flavour, transcripts)
    random.Random(seed).shuffle(shuffled)
    found = read("\ufeff# a comment\n\n", *(text.replace("\n", "\r\n") for text in shuffled))
    assert_same(found, read(*lines(gtf, transcripts)))
    exons = found.exons.join(found.genes["gene_id"], on="gene")[["gene_id", "start", "end"]]
    planted = [[t[0], *exon] for t in transcripts for exon in t[4]]
    assert sorted(exons.to_numpy().tolist()) == sorted(planted)
    assert (found.transcripts.eval("cds_start < cds_end")).sum() == sum(
        bool(t[5]) for t in transcripts
    )


@pytest.mark.parametrize("flavour", FLAVOURS)
def test_damage_gives_a_result_or_a_message(tmp_path, flavour):
    text = "".join(lines(flavour, invented(0, 2)))
    assert 0 < survives_damage(read_genes, text, tmp_path / "genes", 60) < 60


@pytest.mark.parametrize(
    ("file", "count", "gene"),
    [
        ("annotation/ensembl_human.excerpt.gtf.gz", 84, ["ENSG00000223972", "DDX11L1", 11868]),
        ("annotation/gencode_human.excerpt.gtf.gz", 119, ["ENSG00000223972.5", "DDX11L1", 11868]),
        ("annotation/ncbi_GRCh38.p13.excerpt.gff3.gz", 148, ["DDX11L1", "DDX11L1", 11873]),
        ("annotation/mm10.refGene.txt.gz", 24_059, ["Xkr4", "Xkr4", 3_671_497]),
        (
            "expression/yeast_single_end/Saccharomyces_cerevisiae.SGD1.01.56.gtf.gz",
            7124,
            ["R0010W", "FLP1", 251],
        ),
    ],
)
def test_real_files_also_survive_storing(data, tmp_path, file, count, gene):
    annotation = read_genes(data / file)
    assert len(annotation.genes) == annotation.genes["gene_id"].nunique() == count
    assert annotation.genes.loc[0, ["gene_id", "gene_name", "tss"]].tolist() == gene
    assert (annotation.genes["end"] - annotation.genes["start"]).max() < 2_400_000
    save_genes(annotation, tmp_path / "genes.npz")
    assert_same(read_genes(tmp_path / "genes.npz"), annotation)


@pytest.mark.parametrize("flavour", [gtf, ref_gene, bed12])
def test_copies_of_a_symbol_stay_apart(read, flavour):
    places = [("chrY", 0), ("chrX", 0), ("chrX", 10_000), ("chrX", 5_000_000)]
    transcripts = [("A", f"T{at}", chrom, "+", [(at, at + 100)], None) for chrom, at in places]
    genes = read(*lines(flavour, transcripts)).genes
    assert genes[["gene_id", "gene_name", "chrom", "start", "end"]].to_numpy().tolist() == [
        ["A", "A", "chrX", 0, 10_100],
        ["A_2", "A", "chrX", 5_000_000, 5_000_100],
        ["A_3", "A", "chrY", 0, 100],
    ]


def test_distant_transcripts_of_a_true_id_stay_one_gene(read):
    told = 'gene_id "ENSG1"; transcript_id "{}"; gene_name "A";'
    genes = read(*(row("1", "exon", at, at + 9, "-", told.format(at)) for at in (0, 900_000))).genes
    assert genes[["gene_id", "start", "end", "tss"]].to_numpy().tolist() == [
        ["ENSG1", 0, 900_009, 900_008]
    ]


@pytest.mark.parametrize(
    ("attributes", "id", "name"),
    [
        ('gene_id "G"; transcript_id "T";', "G", "G"),
        ('gene_id "G"; gene_name ""; transcript_id "";', "G", "G"),
        ("gene_id G; gene_name N", "G", "N"),
        ('"gene_id ""G""; gene_name ""N"";"', "G", "N"),
        ('ref_gene_id "R"; gene_id "a; b"; gene_name "NA"', "a; b", "NA"),
        ('gene_id "G"; note "a gene family"; gene "N";', "G", "N"),
        ('transcript_id "ERCC-00002";', "ERCC-00002", "ERCC-00002"),
    ],
)
def test_gtf_attributes(read, attributes, id, name):
    genes = read(row("1", "exon", 0, 9, "+", attributes)).genes
    assert genes[["gene_id", "gene_name"]].to_numpy().tolist() == [[id, name]]


@pytest.mark.parametrize(
    "text",
    [
        '"1"\t"x"\t"exon"\t99001\t1e+05\t"."\t"-"\t"."\t"gene_id \\"G\\"; gene_name \\"N\\""\n',
        '"1"\t"x"\t"gene"\t"99001"\t"100000"\t"."\t"-"\t"."\t"ID=G;Name=N"\n',
        '1\tx\texon\t99001.0\t100000.0\t.\t-\t.\tgene_id "G"; gene_name "N";\n',
    ],
)
def test_features_as_r_and_pandas_write_them(read, text):
    genes = read(text).genes[["gene_id", "gene_name", "chrom", "start", "tss"]]
    assert genes.to_numpy().tolist() == [["G", "N", "1", 99_000, 99_999]]


def test_an_id_that_begins_like_the_last_is_another(read):
    texts = [row("1", "exon", 0, 9, "+", f"transcript_id T; gene_id {id}") for id in ("G1", "G12")]
    assert read(*texts).genes["gene_id"].tolist() == ["G1", "G12"]


def test_genes_without_exons_get_one(read):
    annotation = read(
        row("1", "gene", 0, 50, "+", 'gene_id "A";'),
        row("1", "CDS", 70, 90, "+", 'gene_id "B"; transcript_id "T";'),
    )
    assert annotation.exons[["gene", "start", "end"]].to_numpy().tolist() == [
        [0, 0, 50],
        [1, 70, 90],
    ]


def test_gff3_families(read):
    annotation = read(
        row("1", "gene", 0, 90, "+", "ID=gene:G;Name=a%3Bb;biotype=lncRNA"),
        row("1", "unheard_of", 0, 90, "+", "ID=T1;Parent=gene:G"),
        row("1", "lnc_RNA", 0, 50, "+", "ID=T2;Parent=gene:G"),
        row("1", "exon", 0, 50, "+", "Parent=T1,T2"),
        row("1", "exon", 70, 90, "+", "Parent=T1"),
        row("1", "enhancer", 200, 300, ".", "ID=E"),
        "##FASTA\n>1\nACGT\n",
    )
    names = annotation.genes[["gene_id", "gene_name", "biotype"]]
    assert names.to_numpy().tolist() == [["G", "a;b", "lncRNA"]]
    assert annotation.exons["transcript"].tolist() == [0, 1, 1]


@pytest.mark.parametrize(
    ("text", "id", "tss"),
    [
        ("chr1\t10\t20", "chr1:10-20", 10),
        ("chr1\t10\t20\t-", "chr1:10-20", 19),
        ("chr1 10 20 A -", "A", 19),
        ("chrom,start,end,name,score,strand\nchr1,10,20,A,0,-1", "A", 19),
        ("1\t10\t20\tA\t0\t-\t10\t10\t0\t1\t10\t0", "A", 19),
        ("seqnames,start,end,width,strand,gene_id\nchr1,11,20,10,+,A", "A", 10),
        ("chr,start,end,id,biotype,source,strand\nchr1,10,20,A,lncRNA,x,-", "A", 19),
        ("#name\tchrom\tstrand\ttxStart\ttxEnd\tname2\nNM_1\tchr1\t-\t10\t20\tA", "A", 19),
        *((f"1,10,20,A,0,{strand}", "A", 19) for strand in ("-1.0", "−", "Minus")),
        ("chr,start,end,strand,gene\nchr1,10,20,-,A", "A", 19),
        (f"{BIOMART}\nENSG1,11,20,1,-1,A", "A", 19),
        (f"{BIOMART}\nENSG1,11,20,1,1,", "ENSG1", 10),
    ],
)
def test_bed_of_any_width(read, text, id, tss):
    assert read(text).genes[["gene_id", "tss"]].to_numpy().tolist() == [[id, tss]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no genes found"),
        ('1 x exon 1 9 . + . gene_id "G";', "tabs do not separate"),
        ('585,NM_1,chr1,+,10,20,10,20,1,"10,","20,"', "genePred, but tabs"),
        (row("1", "exon", 0, 9, "+", 'gene_id "G";') + "1\tx\texon\t1", "line 2: expected nine"),
        (row("1", "exon", 50, 9, "-", 'gene_id "G";'), "line 1: .* lower position"),
        (row("1", "exon", 0, 9, "+", 'note "x";'), "with an id"),
        ("1\t10\t20\tA\t0\t-\t10\t10\t0\t2\t10\t0", "blocks"),
    ],
)
def test_refusals_name_the_cause(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


def test_a_file_is_parsed_again_only_once_it_is_edited(tmp_path):
    (path := tmp_path / "genes").write_text("1\t10\t20\tA\n")
    os.utime(path, (0, 0))
    assert read_genes_once(path) is read_genes_once(path)
    path.write_text("1\t10\t20\tB\n")
    assert read_genes_once(path).genes["gene_id"].tolist() == ["B"]


def test_unmatched_genes_are_shown_from_the_column_that_fits_best(read):
    text = pd.DataFrame({"chrom": "chr1", "symbol": ["G0", "X", "Y", "Z"]})
    with pytest.raises(InputError, match="It has X, Y, Z;"):
        identify_genes(text, read(*lines(gtf, invented(0))), 0.5)


def test_a_cut_gzip_file_is_refused(tmp_path):
    whole = gzip.compress("".join(lines(gtf, invented(0))).encode())
    (tmp_path / "genes.gz").write_bytes(whole[:-20])
    with pytest.raises(InputError, match="cannot be read"):
        read_genes(tmp_path / "genes.gz")


def test_on_a_genome_rows_still_point_at_each_other(read):
    transcripts = invented(1)
    kept = [(*t[:2], "2", *t[3:]) for t in transcripts if t[2] == "chr2"]
    assert_same(read(*lines(gtf, transcripts)).on(Genome.of({"2": 10**6})), read(*lines(gtf, kept)))


def test_ncbi_accessions_match_chromosome_names(data):
    annotation = read_genes(data / "annotation/ncbi_GRCh38.p13.excerpt.gff3.gz")
    for name in ("chr1", "NC_000001.11"):
        assert set(annotation.on(Genome.of({name: 10**9})).exons["chrom"]) == {name}


# One gene with isoforms from 101 and from 201, as each source writes it: its id, name and GeneID.
DIALECTS = {
    ("AT1G01010", "AT1G01010", ""): """
        TAIR10 gene 101 900 + ID=AT1G01010;Name=AT1G01010
        TAIR10 mRNA 101 900 + ID=A.1;Parent=AT1G01010;Name=A.1
        TAIR10 protein 301 800 + ID=A.1-Protein;Name=A.1;Derives_from=A.1
        TAIR10 CDS 301 800 + Parent=A.1,A.1-Protein;
        TAIR10 exon 101 900 + Parent=A.1
        TAIR10 mRNA 201 900 + ID=A.2;Parent=AT1G01010;Name=A.2
        TAIR10 transposable_element 951 990 + ID=AT1TE00010;Name=AT1TE00010""",
    ("MSTRG.1", "Alpha", ""): """
        StringTie transcript 101 900 + ID=T1;geneID=MSTRG.1;gene_name=Alpha
        StringTie exon 101 900 + Parent=T1
        StringTie transcript 201 900 + ID=T2;geneID=MSTRG.1;Name=T2""",
    ("WBGene1", "homt-1", ""): """
        interpolated_pmap_position gene 1 5000 . ID=gmap:spe-13;gmap=spe-13
        WormBase operon 1 5000 + ID=Operon:CEOP1
        WormBase gene 101 900 + ID=Gene:WBGene1;Parent=Operon:CEOP1;Name=WBGene1;locus=homt-1
        WormBase mRNA 101 900 + ID=Transcript:Y.1;Parent=Gene:WBGene1;locus=homt-1
        WormBase CDS 301 800 + ID=CDS:Y;Parent=Transcript:Y.1
        WormBase exon 101 900 + Parent=Transcript:Y.1
        WormBase nc_primary_transcript 201 900 + ID=Transcript:Y.2;Parent=Gene:WBGene1
        Genefinder CDS 251 700 + ID=CDS:Y.gc1;Name=Y.gc1
        history pseudogenic_transcript 51 700 + ID=Pseudogene:Y:wp9
        history exon 51 700 + Parent=Pseudogene:Y:wp9""",
    ("FBgn1", "CG11023", "33155"): """
        FlyBase gene 101 900 + ID=FBgn1;Name=CG11023;Dbxref=FlyBase:FBan1,EntrezGene:33155
        FlyBase mRNA 101 900 + ID=FBtr1;Name=CG11023-RB;Parent=FBgn1
        FlyBase mRNA 201 900 + ID=FBtr2;Name=CG11023-RC;Parent=FBgn1
        FlyBase protein 301 800 + ID=FBpp1;Name=CG11023-PB;Derives_from=FBtr1
        sim4 match 51 700 + ID=:1;Name=x
        FlyBase orthologous_to 101 900 + ID=FBgn1_o1;Name=Dsim""",
    ("MIR1", "MIR1", "406904"): """
        BestRefSeq gene 101 900 + ID=gene-MIR1;Dbxref=GeneID:406904,HGNC:1;Name=MIR1;gene=MIR1
        BestRefSeq primary_transcript 101 900 + ID=rna-NR_1;Parent=gene-MIR1
        BestRefSeq miRNA 401 422 + ID=rna-MIR1;Parent=rna-NR_1
        BestRefSeq exon 401 422 + Parent=rna-MIR1
        Gnomon transcript 201 900 + ID=rna-XR_1;Parent=gene-MIR1""",
    ("TP53", "TP53", "7157"): """
        RefSeq gene 101 900 + gene_id "TP53"; transcript_id ""; db_xref "GeneID:7157"; gene "TP53";
        RefSeq exon 101 900 + gene_id "TP53"; transcript_id "NM_1"; db_xref "GeneID:7157";
        RefSeq exon 201 900 + gene_id "TP53"; transcript_id "NM_2"; db_xref "GeneID:7157";""",
    ("ENSG1", "A", ""): """
        . biological_region 1 50 . logic_name=cpg
        havana ncRNA_gene 101 900 + ID=gene:ENSG1;Name=A;gene_id=ENSG1
        havana lnc_RNA 101 900 + ID=transcript:ENST1;Parent=gene:ENSG1;Name=A-201
        ensembl lnc_RNA 201 900 + ID=transcript:ENST2;Parent=gene:ENSG1;Name=A-202
        havana lnc_RNA 201 800 + ID=transcript:ENST3;Parent=gene:ENSG1;Name=A-203""",
}


@pytest.mark.parametrize("names", DIALECTS, ids=lambda names: names[0])
def test_each_source_gives_the_gene_that_it_means(read, names):
    rows = (text.split(None, 5) for text in DIALECTS[names].strip().splitlines())
    annotation = read(*("1\t{}\t{}\t{}\t{}\t.\t{}\t.\t{}\n".format(*fields) for fields in rows))
    found = annotation.genes[["gene_id", "gene_name", "ncbi_id", "start", "end"]]
    assert found.to_numpy().tolist() == [[*names, 100, 900]]
    assert annotation.start_sites()["tss"].tolist() == [100, 200]


@pytest.mark.parametrize("block", [1, 700, 1 << 20])
def test_the_scanner_of_large_files_gives_the_same_genes(read, monkeypatch, block):
    texts = [
        "#!genome-build x\n",
        row("chr1", "gene", 0, 90, "+", 'gene_id "A"; transcript_id ""; gene_name "a";'),
        row("chr1", "exon", 0, 90, "+", 'x "y";  transcript_id "T"; gene_id "A"'),
        row("chr1", "exon", 0, 95, "+", 'transcript_id "U"; ref_gene_id "B"; gene_id "A";'),
        row("chr1", "exon_part", 0, 999, "+", 'gene_id "A"; transcript_id "T";'),
        *lines(gtf, invented(0)),
    ]
    odd = ["\n", row("1", "exon", 0, 9, "+", 'gene_id é; gene_name "N"'), texts[2].strip()]
    expected = read(*texts), read(*texts, *odd)
    assert gtf_reader._Reader(None).add_plain("".join(texts).encode())
    monkeypatch.setattr(gtf_reader, "_WORTH_COMPILING", 0)
    monkeypatch.setattr(gtf_reader, "_BLOCK", block)
    assert_same(read(*texts), expected[0])
    assert_same(read("\ufeff", *(t.replace("\n", "\r\n") for t in texts + odd)), expected[1])
    with pytest.raises(InputError, match=f"line {len(texts) + 1}: .* lower position"):
        read(*texts, row("1", "exon", 50, 9, "-", 'gene_id "G";'))
