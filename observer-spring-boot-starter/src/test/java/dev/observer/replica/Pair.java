package dev.observer.replica;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.DurableConsumers;
import dev.observer.support.PostgresDatabase;
import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import java.util.Arrays;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A source and a target, each of either kind, with a replica between them. */
final class Pair implements AutoCloseable {
    static final String REPLICA = "replica.r";

    enum Kind {
        SQLITE,
        POSTGRES;

        TestDatabase create() {
            return this == SQLITE ? new SqliteDatabase("journal_mode=WAL&busy_timeout=20000") : new PostgresDatabase();
        }
    }

    enum Pairing {
        SQLITE_TO_SQLITE(Kind.SQLITE, Kind.SQLITE),
        SQLITE_TO_POSTGRES(Kind.SQLITE, Kind.POSTGRES),
        POSTGRES_TO_SQLITE(Kind.POSTGRES, Kind.SQLITE),
        POSTGRES_TO_POSTGRES(Kind.POSTGRES, Kind.POSTGRES);

        final Kind source;
        final Kind target;

        Pairing(Kind source, Kind target) {
            this.source = source;
            this.target = target;
        }
    }

    final TestDatabase source;
    final TestDatabase target;
    TestApp app;

    Pair(Pairing pairing) {
        source = pairing.source.create();
        target = pairing.target.create();
    }

    static TestApp push(TestDatabase from, TestDatabase to, String... settings) {
        return from.start(Stream.concat(
                        Stream.of(
                                "observer.tables=",
                                "observer.replicas.r.url=" + to.url(),
                                "observer.replicas.r.tables=*",
                                "observer.retry.initial-delay=20ms",
                                "observer.retry.max-delay=100ms",
                                "observer.schema-check-interval=100ms",
                                "test.record=false"),
                        Arrays.stream(settings))
                .toArray());
    }

    /** Stops the application if it runs, and starts it with the replica. */
    TestApp start(String... settings) {
        stop();
        app = push(source, target, settings);
        return app;
    }

    void stop() {
        if (app != null) {
            app.close();
            app = null;
        }
    }

    /** Writes through an instance that does not run the replica. */
    void writeWhileDown(String... statements) {
        stop();
        try (TestApp writer = source.start("observer.tables=")) {
            writer.execute(statements);
        }
    }

    void both(String... statements) {
        source.execute(statements);
        target.execute(statements);
    }

    void awaitPause(String... words) {
        app.awaitState(REPLICA, DurableConsumers.State.PAUSED, words);
    }

    void awaitEqual(String... tables) {
        TestApp.eventually(() -> {
            for (String table : tables) {
                assertThat(rows(target, "SELECT * FROM " + table))
                        .as("%s, with the replica %s", table, app.status(REPLICA))
                        .isEqualTo(rows(source, "SELECT * FROM " + table));
            }
        });
    }

    void awaitRows(String query, String... expected) {
        TestApp.eventually(() -> assertThat(rows(target, query))
                .as("with the replica %s", app.status(REPLICA))
                .containsExactly(expected));
    }

    /** As sorted text, with the columns in the order of their names. */
    static List<String> rows(TestDatabase database, String query) {
        return database.jdbc().queryForList(query).stream()
                .map(row -> new TreeMap<>(row).toString())
                .sorted()
                .toList();
    }

    @Override
    public void close() {
        stop();
        source.close();
        target.close();
    }
}
