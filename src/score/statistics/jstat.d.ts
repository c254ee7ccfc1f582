// jstat ships no types. These are the parts that we call.
declare module "jstat" {
  const jStat: {
    beta: { inv(level: number, alpha: number, beta: number): number };
    gamma: { inv(level: number, shape: number, scale: number): number };
    normal: {
      inv(level: number, mean: number, deviation: number): number;
      cdf(x: number, mean: number, deviation: number): number;
    };
    studentt: { inv(level: number, degreesOfFreedom: number): number };
    /** The regularized incomplete beta function. */
    ibeta(x: number, alpha: number, beta: number): number;
  };
  export default jStat;
}
