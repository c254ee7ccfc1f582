/** The page loads it in a script of its own. */
declare const morphdom: typeof import("morphdom").default;
