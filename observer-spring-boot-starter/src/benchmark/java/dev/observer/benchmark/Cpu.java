package dev.observer.benchmark;

import dev.observer.support.PostgresServer;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The CPU time that this JVM and a server's processes use from now on. A process that ends meanwhile is not counted. */
final class Cpu {
    private final ProcessHandle postmaster;
    private final Map<Long, Duration> before;

    Cpu(PostgresServer server) throws IOException {
        String pid = Files.readAllLines(server.data().resolve("postmaster.pid")).get(0);
        postmaster = ProcessHandle.of(Long.parseLong(pid)).orElseThrow();
        before = used();
    }

    double micros() {
        return used().entrySet().stream()
                .mapToDouble(process -> process.getValue()
                                .minus(before.getOrDefault(process.getKey(), Duration.ZERO))
                                .toNanos()
                        / 1e3)
                .filter(micros -> micros > 0)
                .sum();
    }

    private Map<Long, Duration> used() {
        return Stream.concat(Stream.of(ProcessHandle.current(), postmaster), postmaster.children())
                .collect(Collectors.toMap(
                        ProcessHandle::pid,
                        process -> process.info().totalCpuDuration().orElse(Duration.ZERO)));
    }
}
