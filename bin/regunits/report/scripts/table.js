// A table in the page. DataTables sorts it and turns its pages; its settings go into the address.

import { link, remember, setting } from "report/address.js";
import { button, download, element, joined, menu, note, onLeave } from "report/dom.js";
import * as format from "report/format.js";
import { intervalsOf, overlapping, parsePlace, wordsOf } from "report/places.js";
import { column, geneKey, range } from "report/study.js";
import { importLibrary } from "report/unpack.js";

const { jQuery } = await importLibrary("datatables");

const PAGE = 15; // rows
const MOST_LISTED = 12; // names in a cell
const TYPING_PAUSE = 150; // ms
const RELATIONS = {
  "=": (a, b) => a === b,
  "≠": (a, b) => a !== b,
  "≤": (a, b) => a <= b,
  ">": (a, b) => a > b,
};
const LANGUAGE = {
  info: "_START_ to _END_ of _TOTAL_",
  infoEmpty: "",
  emptyTable: "No row matches.",
  paginate: { previous: "Previous", next: "Next" },
};

// Empty cells come last in either direction.
const alphabetical = new Intl.Collator("en", { numeric: true }).compare;
const isEmpty = (value) => value === "" || Number.isNaN(value);
const comparing = (sign) => (a, b) =>
  isEmpty(a) - isEmpty(b) || sign * (typeof a === "number" ? a - b : alphabetical(a, b)) || 0;
Object.assign(jQuery.fn.dataTable.ext.type.order, {
  "value-asc": comparing(1),
  "value-desc": comparing(-1),
});

/** With `rows`, as on a card, only those are shown, and the table's menus are not. */
export function tableBlock(table, rows = null) {
  const shown = table.columns.filter((own) => own.label);
  const menus = rows ? [] : (table.menus ?? []);
  const all = rows ?? table.order ?? range(table.n);
  const grid = element("table", {}, element("thead", {}, element("tr", {}, shown.map(heading))));
  const holder = element("div", {}, grid);
  const api = dataTable(grid, table, shown, filtered(table, all, menus), all.length > PAGE);

  function change(name, value) {
    remember({ [`${table.name}.${name}`]: value });
    api
      .clear()
      .rows.add(filtered(table, all, menus))
      .draw();
  }

  const saving = button("TSV", () => save(table, api), "Save these rows, as filtered and sorted");
  return element(
    "div",
    { id: `table-${table.name}`, className: "table wide" },
    element("header", {}, element("h3", {}, table.title), saving),
    table.reading && note(table.reading),
    table.of > table.n &&
      note(
        `This page holds only the first ${format.number(table.n)} of ${format.number(table.of)} `,
        `rows. ${table.source} has them all.`,
      ),
    element(
      "div",
      { className: "filters" },
      all.length > PAGE && findBox(table, change),
      menus.map((choices, i) => {
        const labels = choices.map((choice) => choice.label);
        const choose = (number) => change(`menu${i}`, number ? labels[number] : "");
        return menu(labels[0], labels, choices.indexOf(chosen(table, choices, i)), choose);
      }),
    ),
    holder,
    glossary(table, shown),
  );
}

function dataTable(grid, table, shown, data, paged) {
  const key = (name) => `${table.name}.${name}`;
  const [, sorted, direction] = setting(key("sort")).match(/^(.*):(asc|desc)$/s) ?? [];
  const sortedBy = shown.findIndex((own) => own.name === sorted);
  const page = Math.min(Math.floor(setting(key("page"))) || 1, Math.ceil(data.length / PAGE));
  const api = jQuery(grid).DataTable({
    data,
    columns: shown.map((own) => columnOf(table, own)),
    order: sortedBy < 0 ? [] : [[sortedBy, direction]],
    displayStart: Math.max(page - 1, 0) * PAGE,
    ...{ pageLength: PAGE, searching: false, autoWidth: false, orderMulti: false },
    orderDescReverse: false,
    language: LANGUAGE,
    layout: {
      ...{ topStart: null, topEnd: null, bottomStart: paged ? "info" : null },
      bottomEnd: paged ? { paging: { numbers: false, firstLast: false } } : null,
    },
  });
  api.on("draw", () => {
    const [number, direction] = api.order()[0] ?? [];
    const sort = direction ? `${shown[number].name}:${direction}` : "";
    remember({ [key("sort")]: sort, [key("page")]: api.page() ? api.page() + 1 : "" });
  });
  onLeave(() => api.off("draw").clear().destroy(true));
  return api;
}

function heading({ label, meaning }) {
  return element("th", { title: meaning ?? "" }, label);
}

function columnOf(table, own) {
  const sortable = (row) =>
    own.opens === "place" ? `${own.values[row]}:${column(table, "start")[row]}` : own.values[row];
  return {
    data: null,
    type: "value",
    className: own.numeric ? "number" : (own.form ?? ""),
    orderSequence: own.numeric && own.best !== "low" ? ["desc", "asc", ""] : ["asc", "desc", ""],
    render: (_, purpose, { row }) =>
      purpose === "display" ? element("span", {}, cell(table, own, row)) : sortable(row),
  };
}

function cell(table, { name, values, numeric, form, opens }, row) {
  const [value, beside] = [values[row], (other) => column(table, other)?.[row]];
  if (numeric) return (format[form] ?? format.number)(value);
  if (!value || !opens) return value;
  if (form === "list") {
    const names = value.split(",");
    const more = names.length > MOST_LISTED && `and ${names.length - MOST_LISTED} more`;
    return joined([...names.slice(0, MOST_LISTED).map((own) => link(opens, own)), more], ", ");
  }
  if (opens === "place") {
    return link(opens, format.place({ chrom: value, start: beside("start"), end: beside("end") }));
  }
  if (opens === "gene") {
    return link(opens, geneKey({ gene_name: value, gene_id: beside("gene_id") }), value);
  }
  // From a link between a site and a gene, the site's card opens on that gene.
  return link(opens, value, value, { gene: name === "enhancer_id" && beside("gene_id") });
}

function chosen(table, choices, number) {
  const label = setting(`${table.name}.menu${number}`);
  return choices.find((choice) => choice.label === label) ?? choices[0];
}

/** The rows that pass every menu and match any word of the search, as DataTables' data. */
function filtered(table, rows, menus) {
  const tests = menus
    .map((choices, i) => chosen(table, choices, i))
    .filter((choice) => choice.column)
    .map(({ column: name, relation, value }) => {
      const values = column(table, name);
      return (row) => RELATIONS[relation](values[row], value);
    });
  const words = wordsOf(setting(`${table.name}.find`)).map((word) => matching(table, word));
  if (words.length) tests.push((row) => words.some((matches) => matches(row)));
  return rows.filter((row) => tests.every((passes) => passes(row))).map((row) => ({ row }));
}

function hasPlaces(table) {
  return Object.values(intervalsOf(table)).every(Boolean);
}

function matching(table, word) {
  const place = hasPlaces(table) && /\D/.test(word) && parsePlace(word);
  if (place) {
    const inside = new Set(overlapping(intervalsOf(table), place));
    return (row) => inside.has(row);
  }
  const [texts, sought] = [table.columns.filter((own) => !own.numeric), word.toLowerCase()];
  return (row) => texts.some(({ values }) => values[row].toLowerCase().includes(sought));
}

function findBox(table, change) {
  const box = element("input", {
    type: "search",
    placeholder: hasPlaces(table) ? "Filter by names or a place" : "Filter by names",
    ariaLabel: `Filter ${table.title}`,
    value: setting(`${table.name}.find`),
  });
  let timer;
  box.oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(() => change("find", box.value), TYPING_PAUSE);
  };
  onLeave(() => clearTimeout(timer));
  return box;
}

function glossary(table, shown) {
  const terms = shown
    .filter((own) => own.meaning)
    .flatMap((own) => [element("dt", {}, own.label), element("dd", {}, own.meaning)]);
  return element(
    "details",
    { className: "glossary" },
    element("summary", {}, "What the columns mean"),
    element("dl", {}, terms),
    table.source && note(`From ${table.source} in the results folder.`),
  );
}

function save(table, api) {
  const rows = api.rows({ order: "applied" }).data().toArray();
  const body = rows.map(({ row }) => table.columns.map((own) => own.values[row]));
  const text = format.tsv([table.columns.map((own) => own.name), ...body]);
  const file = new Blob([text], { type: "text/tab-separated-values" });
  download(`${table.name}.tsv`, URL.createObjectURL(file));
}
