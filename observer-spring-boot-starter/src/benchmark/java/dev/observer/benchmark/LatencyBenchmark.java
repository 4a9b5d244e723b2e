package dev.observer.benchmark;

import java.sql.Connection;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** From just before a commit to the listener, at 200 transactions a second. */
class LatencyBenchmark {

    private static final Results RESULTS = new Results(
            "p50 from commit to listener", "ms", "against tuned Debezium", "against the baseline", "the baseline, ms");
    private static final int SAMPLES = 400;

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void postgres(boolean fsync) throws Exception {
        Map<String, Job> jobs = new LinkedHashMap<>();
        jobs.put("triggers", Job.onOneInstance(paced(200), Server.TRIGGERS));
        jobs.put("logical", Job.onOneInstance(paced(200), Server.LOGICAL));
        if (!fsync) {
            jobs.put("triggers, another instance's commit", Job.onAnotherInstance(paced(200), Server.TRIGGERS));
            jobs.put("triggers, another client's commit", Job.ofAnotherClient(paced(200), Server.TRIGGERS));
        }
        try (Server server = new Server.Postgres(fsync)) {
            server.side(Job.onOneInstance(paced(6000), Server.LOGICAL)).call();
            server.side(Baseline.of(Job.onOneInstance(paced(6000), Server.LOGICAL)))
                    .call();
            compare("PostgreSQL" + (fsync ? " with fsync" : ""), server, jobs);
            if (!fsync) {
                RESULTS.add(
                        "PostgreSQL, Debezium at its defaults",
                        server.debezium(Map.of(), paced(200)).call()[0],
                        "",
                        "",
                        "");
            }
        }
    }

    @Test
    void mysql() throws Exception {
        try (Server server = new Server.Mysql()) {
            compare("MySQL", server, Map.of("binary log", Job.onOneInstance(paced(200))));
        }
    }

    private static void compare(String name, Server server, Map<String, Job> jobs) throws Exception {
        Job warmUp = Job.onOneInstance(paced(6000));
        new Rounds(
                0,
                1,
                List.of(
                        server.side(warmUp),
                        server.side(Baseline.of(warmUp)),
                        server.debezium(Debezium.TUNED, paced(6000))));
        List<Callable<double[]>> sides = new ArrayList<>(List.of(server.debezium(Debezium.TUNED, paced(200))));
        jobs.values().forEach(job -> sides.addAll(List.of(server.side(job), server.side(Baseline.of(job)))));
        Rounds rounds = new Rounds(0, 3, sides);
        RESULTS.add(name + ", tuned Debezium", rounds.median(0), "", "", "");
        int side = 1;
        for (String job : jobs.keySet()) {
            RESULTS.add(
                    name + ", " + job,
                    rounds.median(side),
                    rounds.ratio(side, 0),
                    rounds.ratio(side, side + 1),
                    rounds.median(side + 1));
            side += 2;
        }
    }

    /** The commits that warm up come closer together, and are not timed. */
    private static Job.Trial paced(int warmUp) {
        return (writer, listener) -> {
            long before = listener.heard.get();
            long first = App.nextIds(warmUp + SAMPLES) + warmUp;
            long[] committing = new long[SAMPLES];
            long[] heard = new long[SAMPLES];
            listener.onId = id -> {
                if (id >= first) {
                    heard[(int) (id - first)] = System.nanoTime();
                }
            };
            try (Connection connection = writer.dataSource().getConnection()) {
                connection.setAutoCommit(false);
                for (int i = -warmUp; i < SAMPLES; i++) {
                    long next = System.nanoTime() + (i < -20 ? 500_000 : 5_000_000);
                    App.insert(connection, "orders", first + i, 1);
                    committing[Math.max(0, i)] = System.nanoTime();
                    connection.commit();
                    LockSupport.parkNanos(next - System.nanoTime());
                }
            }
            listener.await(before + warmUp + SAMPLES);
            return new double[] {
                Rounds.median(IntStream.range(0, SAMPLES)
                        .mapToDouble(i -> (heard[i] - committing[i]) / 1e6)
                        .toArray())
            };
        };
    }
}
