#pragma once

namespace spinney::detail::report {

inline constexpr const char* style_sheet = R"css(
:root { color-scheme: light dark; --ink: #1c2430; --dim: #5b6675; --line: #e2e6ec; --card: #fff;
  --page: #f3f5f8; --good: #2b6cb8; --bad: #c9482f }
@media (prefers-color-scheme: dark) { :root { --ink: #e4e8ee; --dim: #9aa5b4; --line: #323a46;
  --card: #1c222b; --page: #12161c; --good: #4a8fdc; --bad: #e2684e } }
* { box-sizing: border-box }
body { margin: 0 auto; padding: 24px 16px 48px; max-width: 1160px; background: var(--page);
  color: var(--ink); font: 15px/1.5 system-ui, sans-serif }
h1 { margin: 0; font-size: 28px; overflow-wrap: anywhere }
h2 { margin: 0 0 4px; font-size: 20px }
nav { display: flex; flex-wrap: wrap; gap: 4px 20px; margin: 16px 0 }
a { color: var(--good); text-decoration: none }
section, .facts div { background: var(--card); border: 1px solid var(--line); border-radius: 10px }
section { margin: 16px 0; padding: 20px 24px }
.facts { display: flex; flex-wrap: wrap; gap: 10px; margin-top: 14px }
.facts div { flex: 1; min-width: 110px; padding: 10px 14px; color: var(--dim); font-size: 13px }
.facts b { display: block; color: var(--ink); font-size: 22px }
.note { margin: 4px 0 12px; max-width: 850px; color: var(--dim) }
.row { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(100%, 320px), 1fr)); gap: 0 28px }
figure { margin: 14px 0 0; min-width: 0 }
figcaption { margin-bottom: 6px; font-weight: 600; overflow-wrap: anywhere }
.scroll { overflow-x: auto }
table { width: 100%; border-collapse: collapse; font-size: 13.5px; font-variant-numeric: tabular-nums }
th, td { padding: 4px 8px; text-align: right; white-space: nowrap }
thead th { color: var(--dim); font-weight: 600; border-bottom: 1px solid var(--line); vertical-align: bottom }
tbody th, th:first-child, .words { text-align: left }
tbody th { font-weight: 500 }
td.words { color: var(--dim); white-space: normal; min-width: 220px }
.listing th { vertical-align: top; color: var(--dim); width: 1% } .listing tr + tr { border-top: 1px solid var(--line) }
.listing td.words { min-width: 0; color: var(--ink); overflow-wrap: anywhere }
tr.total > * { font-weight: 700; color: var(--ink) }
td { --c: var(--good) } td.bad { --c: var(--bad) }
td.bar { min-width: 100px; border-left: 8px solid transparent; background: linear-gradient(90deg,
  color-mix(in srgb, var(--c) 32%, transparent) var(--w), transparent var(--w)) center / 100% 72% no-repeat }
td.fall { width: 32%; min-width: 160px }
td.fall div { height: 16px; min-width: 1px; background: var(--c); border-radius: 2px }
.heat { width: auto; font-size: 12px }
.heat td[title] { min-width: 28px; padding: 3px 2px; text-align: center; border: 1px solid var(--line);
  background: color-mix(in srgb, var(--c) var(--a), transparent) }
.heat th, .heat td { padding: 3px 6px } .heat thead th:not(:first-child) { text-align: center }
.roomy { font-size: 14px } .roomy th, .roomy td, .roomy td[title] { min-width: 72px; padding: 8px 10px }
.heat .deep { color: #fff }
.upright { writing-mode: vertical-rl; rotate: 180deg }
.tabs { display: flex; flex-wrap: wrap; gap: 4px; position: relative }
.tabs > input { position: absolute; opacity: 0 }
.tabs > label { padding: 2px 10px; border: 1px solid var(--line); border-radius: 6px; cursor: pointer }
.tabs > div { display: none; order: 1; width: 100% }
.tabs > input:checked + label { background: var(--good); color: #fff }
.tabs > input:focus-visible + label { outline: 2px solid var(--ink) }
.tabs > input:checked + label + div { display: block }
summary { margin-top: 8px; color: var(--good); cursor: pointer }
pre { overflow-x: auto; font-size: 12.5px }
svg { display: block; width: 100%; overflow: visible; font-size: 12px }
.scroll svg { min-width: 700px; margin: auto }
text { fill: var(--ink) } .dim { fill: var(--dim); font-size: 11px } .strong { font-weight: 600 }
.small { font-size: 11px } .mid { text-anchor: middle } .end { text-anchor: end }
path { fill: none; stroke: currentColor; stroke-linecap: round; stroke-linejoin: round }
.grid { color: var(--line) } .zero { color: var(--dim); opacity: .6 }
.cloud { stroke-width: 4; opacity: .55 } .guide { stroke-dasharray: 4 5; stroke-width: 1.3 }
.line { stroke-width: 2 } .dots { stroke-width: 7 } .swarm { stroke-width: 4.5; opacity: .8 }
rect.box { fill: var(--card); stroke: var(--dim) }
rect.up { fill: var(--good) } rect.down { fill: var(--bad) }
.legend { display: flex; flex-wrap: wrap; justify-content: center; gap: 0 14px; font-size: 13px }
.legend i { display: inline-block; width: 10px; height: 10px; margin-right: 5px; border-radius: 5px;
  background: currentColor }
.c0 { color: var(--good) } .c1 { color: #e08a1e } .c2 { color: #2a9d78 } .c3 { color: #b05fc0 }
.c4 { color: var(--bad) } .c5 { color: #8590a0 }
.v0 { color: #2b7bd9 } .v1 { color: #6a76d4 } .v2 { color: #a068bd } .v3 { color: #cf548e }
.v4 { color: #ee4055 } .v5 { color: #8590a0 }
)css";

}  // namespace spinney::detail::report
