// Sorts and filters the table of all trials. Cells only ever reach the page as textContent.
#pragma once

namespace ksweep::html {

constexpr const char* trials_script = R"js(
(() => {
  'use strict';
  const table = document.getElementById('trials');
  if (!table) return;
  const body = table.tBodies[0];
  const headings = [...table.tHead.rows[0].cells];
  const pageSize = body.rows.length;
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);

  // Where scripts run, the content of a noscript element is one text, which costs no layout.
  const all = [...body.rows].map(row => [...row.cells].map(cell => cell.textContent));
  const entities = {'&amp;': '&', '&lt;': '<', '&gt;': '>', '&quot;': '"', '&#39;': "'"};
  const decode = html => html.includes('&') ? html.replace(/&[^;]+;/g, name => entities[name]) : html;
  for (const line of document.getElementById('more-trials').textContent.split('\n')) {
    if (line.startsWith('<tr><td>')) all.push(line.slice(8).split('<td>').map(decode));
  }

  // Reads 12, 1e9, 2^20, 75%, 5.07 T terms/s and 110k; anything else is NaN.
  function numberIn(text) {
    const [, digits, power, prefix] =
        /^(-?[\d.]+(?:e[-+]?\d+)?)(?:\^(\d+))?(?: ?([kMGTP]))?(?:%|$| )/.exec(text) ?? [];
    return digits ** (power ?? 1) * 1000 ** ' kMGTP'.indexOf(prefix ?? ' ');
  }

  function testFor(term) {
    const [, sign, rest] = /^(<=|>=|[<>=!])?\s*(.*)$/.exec(term.toLowerCase());
    const bound = numberIn(term.replace(/^[<>=\s]+/, ''));
    if (!rest) return () => true;
    return {
      '<': cell => numberIn(cell) < bound,
      '>': cell => numberIn(cell) > bound,
      '<=': cell => numberIn(cell) <= bound,
      '>=': cell => numberIn(cell) >= bound,
      '=': cell => cell.toLowerCase() === rest || numberIn(cell) === bound,
      '!': cell => !cell.toLowerCase().includes(rest),
    }[sign] ?? (cell => cell.toLowerCase().includes(rest));
  }

  // Numbers, then words, then empty cells; these stay last in either direction.
  const collator = new Intl.Collator('en', {numeric: true});
  function sortedBy(column, direction) {
    const texts = [...new Set(all.map(row => row[column]))].map(text => [text, numberIn(text)]);
    texts.sort(([a, x], [b, y]) => (a === '') - (b === '') ||
        direction * (isNaN(x) - isNaN(y) || (isNaN(x) ? collator.compare(a, b) : x - y)));
    const places = new Map(texts.map(([text], place) => [text, place]));
    return all.map(row => [places.get(row[column]), row]).sort((a, b) => a[0] - b[0])
        .map(pair => pair[1]);
  }

  let sorted = all;
  let matches = all;
  let first = 0;
  const search = make('input', {type: 'search', placeholder: 'Search all columns', ariaLabel: 'Search'});
  const count = make('output');
  const back = make('button', {textContent: 'Previous', onclick: () => show(first - pageSize)});
  const next = make('button', {textContent: 'Next', onclick: () => show(first + pageSize)});
  const filters = headings.map(heading =>
      make('input', {size: 1, placeholder: 'filter', ariaLabel: 'Filter ' + heading.textContent}));

  function show(start) {
    first = start;
    const rows = matches.slice(first, first + pageSize);
    body.replaceChildren();
    for (const cells of rows) {
      body.insertRow().append(...cells.map(textContent => make('td', {textContent})));
    }
    count.value = (rows.length ? `${first + 1} to ${first + rows.length} of ${matches.length}` : 'None') +
        (matches.length < all.length ? ` that match, among ${all.length} trials` : ' trials');
    back.disabled = first === 0;
    next.disabled = first + pageSize >= matches.length;
  }

  function filter() {
    const tests = filters.flatMap((input, column) => input.value.split(',').map(term => term.trim())
        .filter(term => term).map(term => [column, testFor(term)]));
    const words = search.value.toLowerCase().split(' ').filter(word => word);
    const hasWords = text => words.every(word => text.includes(word));
    matches = sorted.filter(row => tests.every(([column, test]) => test(row[column])) &&
        (!words.length || hasWords(row.join('\n').toLowerCase())));
    show(0);
  }

  const filterRow = table.tHead.insertRow();
  headings.forEach((heading, column) => {
    filterRow.insertCell().append(filters[column]);
    heading.replaceChildren(make('button', {textContent: heading.textContent, onclick: () => {
      const order = {null: 'ascending', ascending: 'descending'}[heading.ariaSort] ?? null;
      for (const other of headings) other.ariaSort = other === heading ? order : null;
      sorted = order ? sortedBy(column, order === 'ascending' ? 1 : -1) : all;
      filter();
    }}));
  });
  for (const input of [search, ...filters]) input.oninput = filter;
  const controls = document.getElementById('trial-controls');
  controls.replaceChildren(search, back, next, count, make('small', {textContent:
      'Click a heading to sort. A filter takes text, =exact, !without, or bounds such as >1, <=2.5.'}));
  show(0);
})();
)js";

}  // namespace ksweep::html
