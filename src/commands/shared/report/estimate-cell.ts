import { type Html, html } from "../../../page/html.js";
import type { Estimate } from "../../../score/statistics/estimate.js";
import { formatAmount, formatInterval, type MetricUnit } from "../../../study/format.js";

/** A figure, with its interval beneath. */
export function estimateCell(figure: Estimate, unit: MetricUnit, format = formatAmount): Html {
  return html`${format(figure.value, unit)} <small>${formatInterval(figure, unit, format)}</small>`;
}
