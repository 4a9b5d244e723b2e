package dev.observer.benchmark;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.springframework.util.Assert;

/**
 * Keeps each core busy at idle priority. Waking a virtual core can take longer than a round trip to the server, so
 * otherwise the side that does less work can seem the slower one. It is not for latencies, since a thread now and then
 * waits a scheduler's tick behind it.
 */
final class AwakeCores implements AutoCloseable {
    private final List<Process> spinners = new ArrayList<>();

    AwakeCores() throws IOException {
        try {
            for (int core = 0; core < Runtime.getRuntime().availableProcessors(); core++) {
                spinners.add(new ProcessBuilder("chrt", "--idle", "0", "sh", "-c", "while kill -0 $PPID; do :; done")
                        .start());
            }
        } catch (IOException missing) {
            throw new IllegalStateException("The benchmark needs Linux's chrt on the PATH.", missing);
        }
    }

    @Override
    public void close() {
        boolean held = spinners.stream().allMatch(Process::isAlive);
        spinners.forEach(Process::destroy);
        Assert.state(held, "chrt could not keep the cores awake");
    }
}
