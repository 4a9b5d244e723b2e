package dev.observer.support;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;

/** A database and a way to capture its changes: what a contract is run on. */
public enum Backend {
    SQLITE("sqlite", () -> new SqliteDatabase("journal_mode=WAL&busy_timeout=20000")),
    SQLITE_DURABLE("sqlite", () -> new SqliteDatabase("journal_mode=WAL&busy_timeout=20000").durable()),
    SQLITE_ROLLBACK_JOURNAL("sqlite", () -> new SqliteDatabase("journal_mode=DELETE&busy_timeout=20000")),
    /** PostgreSQL by triggers. */
    POSTGRES("postgres", PostgresDatabase::new),
    /** PostgreSQL by logical decoding. */
    LOGICAL("logical", () -> PostgresDatabase.logical(PostgresServer.sharedLogical())),
    MYSQL("mysql", MysqlDatabase::new);

    private static final String VARIABLE = "OBSERVER_TEST_DATABASES";

    private final String selector;
    private final Supplier<TestDatabase> factory;

    Backend(String selector, Supplier<TestDatabase> factory) {
        this.selector = selector;
        this.factory = factory;
    }

    TestDatabase newDatabase() {
        return factory.get();
    }

    /** Those that the environment names, or else Maven's profiles, or else those that need no installed server. */
    static List<Backend> selected() {
        String names = System.getenv(VARIABLE);
        if (names == null || names.isBlank()) {
            names = System.getProperty("observer.test.databases", "sqlite,postgres");
        }
        return Arrays.stream(names.strip().toLowerCase(Locale.ROOT).split("[,\\s]+"))
                .flatMap(name -> named(name).stream())
                .toList();
    }

    private static List<Backend> named(String name) {
        List<Backend> named = Arrays.stream(values())
                .filter(backend -> backend.selector.equals(name))
                .toList();
        if (named.isEmpty()) {
            throw new IllegalArgumentException(
                    VARIABLE + " names \"" + name + "\". Use sqlite, postgres, logical or mysql.");
        }
        return named;
    }
}
