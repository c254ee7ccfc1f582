// Charts as static SVG. Their colours are the page's variables, so that one drawing serves light and dark.
import * as Plot from "@observablehq/plot";
import { parseHTML } from "linkedom/worker";
import { type Content, Html, html } from "./html.js";

/** A chart this wide fits a phone, or a third of a wide page, with its text at full size. */
export const NARROW_PX = 320;

const TIME_STEPS_S = [10, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 14_400, 21_600, 43_200, 86_400];

export interface Chart {
  title: Content;
  /** What the chart shows, for screen readers. */
  summary: string;
  /**
   * If set, the chart is drawn both wide and narrow, and CSS shows the one that fits.
   * Scaled-down text is unreadable.
   */
  wide_px?: number;
  draw(width_px: number): Plot.PlotOptions;
}

export function chart({ title, summary, wide_px, draw }: Chart): Html {
  const { document } = parseHTML("<html></html>");
  const svg = (width: number): Html => {
    const style = { fontSize: "12px", overflow: "visible" };
    return new Html(Plot.plot({ document, width, style, ...draw(width) }).outerHTML);
  };
  const drawings =
    wide_px === undefined
      ? svg(NARROW_PX)
      : html`<div class="wide">${svg(wide_px)}</div>
          <div class="narrow">${svg(NARROW_PX)}</div>`;
  return html`<figure>
    <figcaption>${title}</figcaption>
    <div class="chart" role="img" aria-label="${summary}">${drawings}</div>
  </figure>`;
}

/** At most `maxIntervals` + 1 round times from `from` to `to`. */
export function timeTicks(from: number, to: number, maxIntervals: number): number[] {
  const minStep_s = (to - from) / maxIntervals;
  const step_s = TIME_STEPS_S.find((step) => step >= minStep_s) ?? Math.ceil(minStep_s / 86_400) * 86_400;
  const first = Math.ceil(from / step_s);
  return Array.from({ length: Math.floor(to / step_s) - first + 1 }, (_, position) => (first + position) * step_s);
}

/** Each symbol is drawn in a box 12 px high, and 22 px wide unless given. */
export function legend(entries: readonly [symbol: Content, label: Content, width_px?: number][]): Html {
  const entry = ([symbol, label, width_px = 22]: (typeof entries)[number]): Html =>
    html`<li><svg width="${width_px}" height="12" aria-hidden="true">${symbol}</svg>${label}</li>`;
  return html`<ul class="legend">
    ${entries.map(entry)}
  </ul>`;
}
