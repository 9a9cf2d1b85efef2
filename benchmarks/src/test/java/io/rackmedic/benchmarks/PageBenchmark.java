package io.rackmedic.benchmarks;

import io.rackmedic.app.Chromium;
import io.rackmedic.app.Cluster;
import java.nio.file.Path;

/** Times the page with 10,000 made-up nodes. bin/benchmark-page runs it. */
final class PageBenchmark {
  private PageBenchmark() {}

  public static void main(String[] arguments) throws Exception {
    try (var cluster = new Cluster(Path.of(arguments[0]));
        var browser = new Chromium()) {
      cluster.startCollector("");
      browser.pretendFleet(10_000);
      browser.tab.navigate("http://" + cluster.address() + "/#token=" + cluster.adminToken());
      browser.tab.waitForSelector(".map .cell");
      System.out.println(
          browser.tab.evaluate(
              """
              async () => {
                const frame = () => new Promise(requestAnimationFrame);
                const told = (what, times) => {
                  times.sort((a, b) => a - b);
                  const at = (share) => times[Math.floor(share * (times.length - 1))].toFixed(0);
                  return `${what}: median ${at(0.5)} ms, 95th percentile ${at(0.95)} ms, slowest ${at(1)} ms`;
                };
                const timed = async (act) => {
                  await frame();
                  const start = performance.now();
                  act();
                  await frame();
                  return performance.now() - start;
                };
                const drawn = performance.now();
                const frames = [];
                for (let step = 0, last = await frame(); step < 480; step++) {
                  scrollBy(0, step % 240 < 120 ? 40 : -40);
                  const now = await frame();
                  frames.push(now - last);
                  last = now;
                }
                const keys = [];
                const search = document.getElementById("search");
                for (const text of Array(5).fill(["g", "gpu0", "gpu04", "gpu047", "gpu0471", "gpu[00100-00999]", ""]).flat()) {
                  keys.push(await timed(() => {
                    search.value = text;
                    search.dispatchEvent(new Event("input"));
                  }));
                }
                return [`First drawn after ${drawn.toFixed(0)} ms`, told("A frame while scrolling", frames), told("A key in the search", keys)].join("\\n");
              }
              """));
    }
  }
}
