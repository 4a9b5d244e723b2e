package dev.observer.benchmark;

import dev.observer.DatabaseObserver;
import dev.observer.Subscription;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.springframework.jdbc.core.RowMapper;
import org.springframework.util.Assert;

/** The table of what single calls cost in CPU, each beside the nearest thing without Observer. */
final class Costs {

    private static final Results RESULTS = new Results("CPU of server and JVM", "µs", "beside", "µs", "ratio");

    private Costs() {}

    /** Each work makes so many calls. */
    static void compare(
            String name, String beside, int calls, Rounds.Work work, Rounds.Work plain, ProcessHandle... server)
            throws Exception {
        add(
                name,
                beside,
                new Rounds(4, 5, () -> Cpu.micros(work, server) / calls, () -> Cpu.micros(plain, server) / calls));
    }

    static void add(String name, String beside, Rounds rounds) throws IOException {
        RESULTS.add(name, rounds.median(0), beside, rounds.median(1), rounds.ratio(0, 1));
    }

    /** The cost of a query's running again, without that of the update that causes it. */
    static void compareLiveQuery(String name, App app, String sql, int times, ProcessHandle... server)
            throws Exception {
        RowMapper<List<Object>> mapper = (row, index) ->
                List.of(row.getLong(1), row.getString(2), row.getInt(3), row.getDouble(4), row.getString(5));
        Rounds.Work updates = () -> {
            for (int i = 0; i < times; i++) {
                app.jdbc().update("UPDATE orders SET quantity = quantity + 1 WHERE id = 1");
                app.awaitDelivery();
            }
        };
        add(
                name,
                "the query",
                new Rounds(
                        3,
                        5,
                        () -> {
                            double unwatched = Cpu.micros(updates, server);
                            AtomicLong results = new AtomicLong();
                            try (Subscription ignored = app.bean(DatabaseObserver.class)
                                    .watch(sql, List.of(), mapper, rows -> results.incrementAndGet())) {
                                app.awaitDelivery();
                                double watched = Cpu.micros(updates, server);
                                Assert.state(results.get() == times + 1, "the query did not run for each update");
                                return (watched - unwatched) / times;
                            }
                        },
                        () -> Cpu.micros(
                                        () -> IntStream.range(0, 5 * times)
                                                .forEach(i -> app.jdbc().query(sql, mapper)),
                                        server)
                                / (5 * times)));
    }
}
