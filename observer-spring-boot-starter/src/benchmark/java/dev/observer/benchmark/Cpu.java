package dev.observer.benchmark;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The CPU time that a server's processes and this JVM's threads use from now on. That leaves out the JVM's compiler and
 * collector, and any process or thread that ends meanwhile.
 */
final class Cpu {

    private final List<ProcessHandle> server;
    private final Map<Long, Long> serverBefore;
    private final Map<Long, Long> jvmBefore = threads();

    /** Takes the server's first process, or none for SQLite. */
    Cpu(ProcessHandle... server) {
        this.server = List.of(server);
        serverBefore = processes();
    }

    /** Microseconds of server and JVM together. */
    static double micros(Rounds.Work work, ProcessHandle... server) throws Exception {
        Cpu used = new Cpu(server);
        work.run();
        return used.jvmMicros() + used.serverMicros();
    }

    double serverMicros() {
        return since(serverBefore, processes());
    }

    double jvmMicros() {
        return since(jvmBefore, threads());
    }

    private static double since(Map<Long, Long> before, Map<Long, Long> now) {
        return now.entrySet().stream()
                .mapToDouble(used -> Math.max(0, used.getValue() - before.getOrDefault(used.getKey(), 0L)) / 1e3)
                .sum();
    }

    private Map<Long, Long> processes() {
        return server.stream()
                .flatMap(first -> Stream.concat(Stream.of(first), first.children()))
                .collect(Collectors.toMap(
                        ProcessHandle::pid,
                        process -> process.info()
                                .totalCpuDuration()
                                .orElse(Duration.ZERO)
                                .toNanos()));
    }

    private static Map<Long, Long> threads() {
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        return Arrays.stream(threads.getAllThreadIds())
                .boxed()
                .collect(Collectors.toMap(id -> id, threads::getThreadCpuTime));
    }
}
