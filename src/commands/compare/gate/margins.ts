import { isDeepStrictEqual } from "node:util";
import type { z } from "zod";
import { InputError } from "../../../protocol/errors.js";
import { roundFigure } from "../../../score/statistics/estimate.js";
import { duration, share } from "../../../text/value-codecs.js";
import { canonical, suggest } from "../../../text/names.js";
import { quote } from "../../../text/format.js";
import { formatAmount } from "../../../study/format.js";
import { METRIC_NAMES, METRICS, type Margin, type Margins, type MetricName } from "../../../study/metrics.js";

const NUMBER = /^(\d{1,15}(\.\d*)?|\.\d+)$/;
/** Whoever writes `useful_work=0.5` most likely means 0.5%, and as a share it would let anything pass. */
const MIN_AMBIGUOUS_SHARE = 0.1;

/** The default margins, with `metric=value` settings over them. */
export function readMargins(settings: readonly string[] = []): Margins {
  const margins = Object.fromEntries(METRIC_NAMES.map((name) => [name, METRICS[name].margin])) as Margins;
  for (const setting of settings) {
    const refuse = (cause: string): never => {
      throw new InputError(`--margin ${quote(setting)}: ${cause}`);
    };
    const [typed = "", text, ...more] = setting.split("=").map((part) => part.trim());
    if (!text || more.length > 0) return refuse("write metric=value, as in mttr_s=30s or new_misses=1%");
    const name = METRIC_NAMES.find((metric) => canonical(typed, [metric, ...METRICS[metric].aliases]));
    if (name === undefined) return refuse(`there is no metric ${quote(typed)}; ${suggest(typed, METRIC_NAMES)}`);
    // The full name of a time carries its unit, so a bare number after it is not ambiguous.
    const inSeconds = METRICS[name].unit === "seconds" && canonical(typed, [name]) && NUMBER.test(text);
    margins[name] = readMargin(name, inSeconds ? `${text}s` : text, refuse);
  }
  return margins;
}

/** The settings that give these margins. */
export function marginSettings(margins: Margins): string[] {
  const percent = (part: number): string => `${roundFigure(100 * part)}%`;
  return METRIC_NAMES.filter((name) => !isDeepStrictEqual(margins[name], METRICS[name].margin)).map((name) => {
    const { amount, of_baseline } = margins[name];
    if (METRICS[name].unit === "share") return `${name}=${percent(amount)}`;
    return `${name}=${of_baseline > 0 ? percent(of_baseline) : amount}`;
  });
}

function readMargin(name: MetricName, text: string, refuse: (cause: string) => never): Margin {
  const read = (schema: z.ZodType<number>): number => {
    const reading = schema.safeParse(text);
    return reading.success ? reading.data : refuse(reading.error.issues[0]?.message ?? "");
  };
  const { unit } = METRICS[name];
  if (unit === "share") {
    if (NUMBER.test(text) && Number(text) >= MIN_AMBIGUOUS_SHARE && Number(text) <= 1) {
      const asShare = formatAmount(Number(text), "share");
      refuse(`${quote(text)} could be a percentage or a share; write ${text}% or ${asShare}`);
    }
    return { amount: read(share), of_baseline: 0 };
  }
  const percent = text.slice(0, -1).trim();
  if (text.endsWith("%") && NUMBER.test(percent)) return { amount: 0, of_baseline: Number(percent) / 100 };
  if (unit === "seconds") return { amount: read(duration), of_baseline: 0 };
  if (NUMBER.test(text)) return { amount: Number(text), of_baseline: 0 };
  return refuse(`write a number ${unit}, such as 0.5, or a share of the baseline, such as 10%`);
}
