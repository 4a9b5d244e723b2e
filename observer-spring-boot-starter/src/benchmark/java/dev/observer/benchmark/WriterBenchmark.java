package dev.observer.benchmark;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What capture costs the writers of a server, beside tuned Debezium. */
class WriterBenchmark {

    private static final Results RESULTS = new Results(
            "load", "captured by", "throughput kept", "rows/s until heard", "server µs a row", "JVM µs a row");
    private static final int BULK = 10_000;
    private static final Map<String, String> MODES = new LinkedHashMap<>();

    static {
        MODES.put("triggers", Server.TRIGGERS);
        MODES.put("`bulk-tables`", "observer.postgres.bulk-tables=orders");
        MODES.put("logical", Server.LOGICAL);
    }

    /** Each client writes so many times, and so many rows each time. The statements prepare the table. */
    private record Load(String name, int clients, int times, int rows, Write write, String... statements) {}

    private interface Write {
        void by(App writer) throws Exception;
    }

    private static final Write ONE_ROW = writer -> writer.insert("orders", 1, 1);

    @Test
    void postgres() throws Exception {
        String wide = IntStream.range(5, 60)
                .mapToObj(i -> "ADD c" + i + (i % 2 == 0 ? " BIGINT DEFAULT 123456" : " TEXT DEFAULT 'some words'"))
                .collect(Collectors.joining(", ", "ALTER TABLE orders ", ""));
        Write insert = writer -> {
            long first = App.nextIds(BULK);
            writer.jdbc()
                    .update(
                            "INSERT INTO orders SELECT i, 'customer ' || i, 3, 9.5, 'a note of ordinary length'"
                                    + " FROM generate_series(?, ?) i",
                            first,
                            first + BULK - 1);
        };
        try (Server server = new Server.Postgres(false);
                AwakeCores ignored = new AwakeCores()) {
            compare(server, MODES, 1, new Load("PostgreSQL, 16 clients", 16, 800, 1, ONE_ROW));
            compare(server, MODES, 1, new Load("INSERT of 10,000 rows", 1, 10, BULK, insert));
            compare(
                    server,
                    MODES,
                    0,
                    new Load(
                            "UPDATE of 10,000 rows",
                            1,
                            5,
                            BULK,
                            writer -> writer.jdbc()
                                    .update("UPDATE orders SET quantity = quantity + 1 WHERE id < ?", BULK),
                            App.bulkInsert("orders", 0, BULK)));
            compare(server, MODES, 0, new Load("the INSERT, with 60 columns", 1, 3, BULK, insert, wide));
        }
    }

    @Test
    void postgresWithFsync() throws Exception {
        try (Server server = new Server.Postgres(true);
                AwakeCores ignored = new AwakeCores()) {
            compare(server, MODES, 0, new Load("PostgreSQL, one client, with fsync", 1, 2000, 1, ONE_ROW));
        }
    }

    @Test
    void mysql() throws Exception {
        try (Server server = new Server.Mysql()) {
            Map<String, String> mode = Map.of("the binary log", "observer.enabled=true");
            compare(server, mode, 1, new Load("MySQL, 16 clients", 16, 500, 1, ONE_ROW));
            compare(
                    server,
                    mode,
                    0,
                    new Load("batches of 10,000 rows", 1, 10, BULK, writer -> writer.insert("orders", 1, BULK)));
        }
    }

    private static void compare(Server server, Map<String, String> modes, int warmUp, Load load) throws Exception {
        Map<String, Callable<double[]>> sides = new LinkedHashMap<>();
        sides.put(
                "nothing",
                server.side(
                        Job.onOneInstance(trial(server, load, false), "observer.enabled=false"), load.statements()));
        modes.forEach((name, setting) ->
                sides.put(name, server.side(Job.onOneInstance(trial(server, load, true), setting), load.statements())));
        sides.put("Debezium", server.debezium(Debezium.TUNED, trial(server, load, true), load.statements()));
        Rounds rounds = new Rounds(warmUp, 3, List.copyOf(sides.values()));
        int side = 0;
        for (String name : sides.keySet()) {
            RESULTS.add(
                    side == 0 ? load.name() : "",
                    name,
                    rounds.ratio(side, 0),
                    rounds.figure(1).median(side),
                    rounds.figure(2).median(side),
                    rounds.figure(3).median(side));
            side++;
        }
    }

    private static Job.Trial trial(Server server, Load load, boolean heard) {
        return (writer, listener) -> {
            long before = listener.heard.get();
            // Its threads outlive the writes, so that their CPU time is counted.
            ExecutorService clients = Executors.newFixedThreadPool(load.clients());
            try {
                long warmUp = write(clients, writer, load, Math.max(1, load.times() / 5));
                listener.await(heard ? before + warmUp : 0);
                Cpu used = new Cpu(server.process());
                long start = System.nanoTime();
                double rows = write(clients, writer, load, load.times());
                long written = System.nanoTime();
                long end = heard ? listener.await(before + warmUp + (long) rows) : written;
                return new double[] {
                    rows * 1e9 / (written - start),
                    rows * 1e9 / (end - start),
                    used.serverMicros() / rows,
                    used.jvmMicros() / rows
                };
            } finally {
                clients.shutdown();
            }
        };
    }

    /** Returns the number of rows. */
    private static long write(ExecutorService clients, App writer, Load load, int times) throws Exception {
        Callable<Integer> client = () -> {
            for (int i = 0; i < times; i++) {
                load.write().by(writer);
            }
            return times * load.rows();
        };
        long rows = 0;
        for (Future<Integer> written : clients.invokeAll(Collections.nCopies(load.clients(), client))) {
            rows += written.get();
        }
        return rows;
    }
}
