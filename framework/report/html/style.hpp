// The page's style sheet. Charts do not depend on it.
#pragma once

namespace ksweep::html {

constexpr const char* style_sheet = R"css(
:root { color-scheme: only light; }
body { margin: 0; background: #f4f6f8; color: #1b2430; overflow-wrap: anywhere;
       font: 15px/1.45 Arial, Helvetica, 'Liberation Sans', sans-serif; }
header, main, nav div { max-width: 962px; margin: 0 auto; padding: 0 16px; }
header { padding-top: 28px; }
h1 { margin: 0; font-size: 30px; }
h2 { margin: 40px 0 10px; font-size: 21px; }
p { margin: 6px 0 12px; color: #5b6673; }
header strong { color: #1b2430; }
header .doubt { color: #b34700; font-weight: bold; }
nav { position: sticky; top: 0; z-index: 1; background: #f4f6f8; border-bottom: 1px solid #d5dbe1; }
nav div { display: flex; flex-wrap: wrap; gap: 2px 16px; padding: 9px 16px; font-size: 14px; }
a, summary { color: #0063a0; text-decoration: none; cursor: pointer; }
section { scroll-margin-top: 64px; padding-bottom: 4px; }
figure, .sheet, .trials, dl, pre { margin: 0 0 14px; background: #fff; border: 1px solid #d5dbe1;
                         border-radius: 6px; overflow: hidden; }
.sheet, .trials { overflow-x: auto; }
svg { display: block; max-width: 100%; height: auto; margin: 0 auto; }
svg + svg { display: none; }
figcaption { padding: 0 12px 6px; font-size: 11px; color: #5b6673; text-align: right; }
summary { margin-bottom: 12px; }
table { width: 100%; border-spacing: 0; }
th, td { padding: 7px 12px; text-align: left; vertical-align: top; }
th { font-size: 13px; color: #5b6673; overflow-wrap: normal; }
td { border-top: 1px solid #e9edf1; }
.sheet td:not(.number, .id, .status) { min-width: 8em; }
small { display: block; font-size: 12px; font-weight: normal; color: #5b6673; }
.number, .rate { text-align: right; font-variant-numeric: tabular-nums; }
td.number, .status, .id { white-space: nowrap; }
.rate { min-width: 7em; }
.winner, .status { font-weight: bold; }
td.doubt, td.doubt small { color: #b34700; }
.id, .message, pre, code { font: 13px/1.6 ui-monospace, Menlo, Consolas, monospace; }
.answer { font-size: 13px; overflow-wrap: break-word; max-width: 15em; }
.message { width: 48%; min-width: 16em; }
.message, pre { white-space: pre-wrap; }
pre { padding: 12px; }
dl { display: grid; grid-template-columns: 9em 1fr; gap: 5px 12px; padding: 14px; }
dt { color: #5b6673; }
dd { margin: 0; }
#all-trials { margin-inline: min(0px, 481px - min(47vw, 760px)); }
.trials { max-height: 80vh; }
.trials table { font-size: 13px; white-space: nowrap; font-variant-numeric: tabular-nums; }
.trials th, .trials td { padding: 4px 8px; }
.trials thead { position: sticky; top: 0; background: #fff; }
.trials th button { all: unset; cursor: pointer; }
.trials th button:focus-visible { outline: 2px solid #0063a0; }
.trials input { box-sizing: border-box; width: 100%; min-width: 3.5em; font: inherit; }
[aria-sort] { color: #0063a0; }
[aria-sort=ascending]::after { content: ' ▲'; }
[aria-sort=descending]::after { content: ' ▼'; }
#trial-controls > * { margin: 0 8px 4px 0; }
#trial-controls input, #trial-controls button { font: inherit; }
@media screen and (max-width: 760px) {
  header, main { padding-inline: 6px; }
  nav { position: static; }
  svg:first-child { display: none; }
  svg + svg { display: block; width: 480px; }
  dl { grid-template-columns: 1fr; }
}
@media print { body { background: #fff; } nav { display: none; } .trials { max-height: none; }
               figure, tr { break-inside: avoid; } h2 { break-after: avoid; } }
)css";

}  // namespace ksweep::html
