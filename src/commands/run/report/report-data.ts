import type { IncidentResult, RunResult } from "../../../protocol/result.js";
import { type OnRead, readRecord } from "../../../storage/record-reader.js";
import { type Evidence, EvidenceReader } from "./evidence.js";
import { compareWithOracle } from "./oracle.js";
import { closedAt, type Course, Story } from "./run-history.js";

/** So many incidents are told in full. The longest are chosen. */
const MOST_IN_FULL = 12;

export interface IncidentAccount extends Course {
  /** Absent when the run was cut short. */
  result?: IncidentResult;
  oracle?: IncidentResult;
  /** Only for those that are told in full. */
  evidence?: Evidence;
}

/** All that a run's page and postmortem say. */
export interface Account {
  story: Story;
  /** Absent when the run was cut short. */
  result?: RunResult;
  /** In the order in which they began. */
  incidents: IncidentAccount[];
  oracleNote: string;
}

export async function readAccount(path: string, signal?: AbortSignal, onRead?: OnRead): Promise<Account> {
  const story = await readRecord(path, (header) => new Story(header), signal, onRead);
  const result = story.end?.status === "complete" ? story.scorer.result() : undefined;
  const length_s = (course: Course): number =>
    course.onsetAt === undefined ? -1 : (closedAt(course) ?? Number.MAX_SAFE_INTEGER) - course.onsetAt;
  const inFull = story.courses
    .filter(({ injection }) => injection !== undefined)
    .sort((one, other) => length_s(other) - length_s(one))
    .slice(0, MOST_IN_FULL);
  const { found } = await readRecord(path, () => new EvidenceReader(story, inFull), signal);
  const oracle = await compareWithOracle(story, signal);
  const began = ({ onsetAt, injection }: Course): number => onsetAt ?? injection?.t ?? Number.MAX_SAFE_INTEGER;
  const incidents = story.courses.map((course, position) => ({
    ...course,
    result: result?.incidents[position],
    oracle: oracle.incidents.get(course),
    evidence: found.find((evidence) => evidence.course === course),
  }));
  return {
    story,
    result,
    incidents: incidents.sort((one, other) => began(one) - began(other)),
    oracleNote: oracle.note,
  };
}
