// Callers that each send their next one-element write as soon as the last is answered.
import autocannon from "autocannon";

const { url, headers, body, callers, writes } = JSON.parse(process.argv[2]);
const options = { url, method: "POST", headers, body: JSON.stringify(body), connections: callers };

async function run(amount) {
  const running = autocannon({ ...options, amount });
  const start = performance.now();
  let end = start;
  running.on("response", () => (end = performance.now()));
  const result = await running;
  if (result["2xx"] !== amount) throw new Error(`Only ${result["2xx"]} of ${amount} writes succeeded.`);
  return amount / ((end - start) / 1000);
}

await run(writes / 5);
console.log(await run(writes));
