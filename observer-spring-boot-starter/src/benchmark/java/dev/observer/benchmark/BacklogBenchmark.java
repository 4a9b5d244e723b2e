package dev.observer.benchmark;

import dev.observer.support.TestDatabase;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.Test;

/** A durable listener that finds 200,000 rows waiting, in transactions of 100. */
class BacklogBenchmark {

    private static final Results RESULTS =
            new Results("a backlog", "rows/s", "tuned Debezium's", "against that", "against the baseline");
    private static final int ROWS = 200_000;

    /** Start-up waits for the relay, so a time without it is that of reading the log alone. */
    @Test
    void postgres() throws Exception {
        try (Server server = new Server.Postgres(false)) {
            Job triggers = observer(Server.TRIGGERS);
            Job logical = observer(Server.LOGICAL);
            Rounds rounds = new Rounds(
                    1,
                    3,
                    List.of(
                            debezium(server, false),
                            server.side(triggers),
                            server.side(Baseline.of(triggers)),
                            server.side(logical),
                            server.side(Baseline.of(logical))));
            report("PostgreSQL, triggers", rounds, 1);
            report("PostgreSQL, logical, once relayed", rounds, 3);
            report("PostgreSQL, logical, from the slot and with start-up", rounds.figure(1), 3);
        }
    }

    @Test
    void mysql() throws Exception {
        try (Server server = new Server.Mysql()) {
            Job job = observer("observer.enabled=true");
            Rounds rounds =
                    new Rounds(0, 3, List.of(debezium(server, true), server.side(job), server.side(Baseline.of(job))));
            report("MySQL, from the binary log and with start-up", rounds.figure(1), 1);
        }
    }

    private static void report(String name, Rounds rounds, int side) throws IOException {
        RESULTS.add(name, rounds.median(side), rounds.median(0), rounds.ratio(side, 0), rounds.ratio(side, side + 1));
    }

    private static Job observer(String setting) {
        return url -> {
            new App(url, setting, new Counter.Durable()).close();
            write(url);
            long start = System.nanoTime();
            try (App app = new App(url, setting, new Counter.Durable())) {
                return figures(app.counter(), start);
            }
        };
    }

    /** Without a slot, it needs a first run to note its place in the log. */
    private static Callable<double[]> debezium(Server server, boolean firstRun) {
        return () -> {
            try (TestDatabase database = server.newDatabase()) {
                Map<String, String> connector = server.forDebezium(database);
                if (firstRun) {
                    try (App writer = App.bare(database.url());
                            Debezium first = new Debezium(connector, Debezium.TUNED)) {
                        first.awaitStream(writer);
                    }
                }
                write(database.url());
                long start = System.nanoTime();
                try (Debezium peer = new Debezium(connector, Debezium.TUNED)) {
                    return figures(peer.counter(), start);
                }
            }
        };
    }

    private static void write(String url) throws SQLException {
        try (App writer = App.bare(url + "&reWriteBatchedInserts=true")) {
            writer.insert("orders", ROWS / 100, 100);
        }
    }

    /** Rows a second, without start-up and with it. */
    private static double[] figures(Counter listener, long start) {
        return new double[] {listener.rowsPerSecond(ROWS), ROWS * 1e9 / (listener.await(ROWS) - start)};
    }
}
