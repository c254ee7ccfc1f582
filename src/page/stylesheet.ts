/** What every page shares: the colours as variables, type, cards, tables and badges. */
export const STYLESHEET = `
:root {
  color-scheme: light dark;
  --page: #f6f7f9; --card: #fff; --line: #d9dde3; --text: #1a1f27; --muted: #566070; --accent: #1f5fbf;
  --pass: #146c43; --pass-soft: #e1f3e8; --fail: #b42318; --fail-soft: #fde9e7;
  --warn: #855600; --warn-soft: #fcf1d6; --plain-soft: #eceff3;
}
@media screen and (prefers-color-scheme: dark) {
  :root {
    --page: #101318; --card: #191e26; --line: #333b47; --text: #e6e9ee; --muted: #a0aab8; --accent: #82b4ff;
    --pass: #6fd49b; --pass-soft: #143324; --fail: #ff948a; --fail-soft: #421d1b;
    --warn: #f0c35a; --warn-soft: #3a2e10; --plain-soft: #262d38;
  }
}
* { box-sizing: border-box; }
body {
  margin: 0; background: var(--page); color: var(--text); overflow-wrap: anywhere;
  font: 15px/1.5 system-ui, -apple-system, "Segoe UI", Roboto, "Liberation Sans", sans-serif;
}
main { max-width: 1040px; margin: 0 auto; padding: 24px 20px 48px; }
h1, h2, h3 { line-height: 1.25; }
h1 { font-size: 1.75rem; margin: 0 0 4px; }
h2 { font-size: 1.25rem; margin: 36px 0 10px; }
h3 { font-size: 1.05rem; margin: 0 0 8px; }
p, ul { margin: 8px 0; }
ul { padding-left: 20px; }
a { color: var(--accent); }
:focus-visible { outline: 3px solid var(--accent); outline-offset: 2px; }
code, pre { font: 0.87em/1.5 ui-monospace, SFMono-Regular, Menlo, Consolas, "Liberation Mono", monospace; }
pre { margin: 8px 0; padding: 8px 12px; border-radius: 6px; background: var(--plain-soft); white-space: pre-wrap; }
summary { cursor: pointer; padding: 6px 0; font-weight: 600; }
.muted { color: var(--muted); }
.card { margin: 12px 0; padding: 16px; border: 1px solid var(--line); border-radius: 10px; background: var(--card); }
.pass { --tone: var(--pass); --tone-soft: var(--pass-soft); }
.fail { --tone: var(--fail); --tone-soft: var(--fail-soft); }
.inconclusive { --tone: var(--warn); --tone-soft: var(--warn-soft); }
.plain { --tone: var(--muted); --tone-soft: var(--plain-soft); }
.badge {
  display: inline-block; padding: 1px 9px; border-radius: 12px; background: var(--tone-soft); color: var(--tone);
  font-size: 0.8rem; font-weight: 600; white-space: nowrap;
}
.scroll { overflow-x: auto; }
table { width: 100%; border-collapse: collapse; font-size: 0.93rem; font-variant-numeric: tabular-nums; }
th, td { padding: 6px 12px 6px 0; text-align: left; vertical-align: top; overflow-wrap: break-word; }
thead th { color: var(--muted); font-size: 0.82rem; font-weight: 600; vertical-align: bottom; }
tbody tr { border-top: 1px solid var(--line); }
@media (max-width: 640px) {
  main { padding: 16px 10px 32px; }
  h1 { font-size: 1.4rem; }
  .card { padding: 12px; }
}
`;
