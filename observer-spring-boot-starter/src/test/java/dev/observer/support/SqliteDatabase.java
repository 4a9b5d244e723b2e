package dev.observer.support;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.ChangesMissed;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.springframework.util.FileSystemUtils;
import org.springframework.util.ObjectUtils;
import org.sqlite.SQLiteConnection;

/** A SQLite file in a temporary folder. */
public final class SqliteDatabase implements TestDatabase {

    private final Path folder;
    private String options;
    private String durable = "auto";

    public SqliteDatabase() {
        this("journal_mode=WAL");
    }

    public SqliteDatabase(String options) {
        try {
            this.folder = Files.createTempDirectory("observer-test");
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        this.options = options;
    }

    /** Has applications keep the log in the file. */
    public SqliteDatabase durable() {
        durable = "always";
        return this;
    }

    @Override
    public TestApp start(Object... settings) {
        return new TestApp(url(), ObjectUtils.addObjectToArray(settings, "observer.sqlite.durable=" + durable, 0));
    }

    public Path file(String name) {
        return folder.resolve(name);
    }

    @Override
    public String url() {
        return "jdbc:sqlite:" + file("app.db") + "?synchronous=OFF&foreign_keys=on&" + options;
    }

    @Override
    public String defaultSchema() {
        return "main";
    }

    @Override
    public String user() {
        return "anyone";
    }

    @Override
    public TestDatabase withFlywayClean() {
        // With foreign keys on, it sends each DROP behind a PRAGMA, and the driver runs only the PRAGMA.
        options += "&foreign_keys=off";
        return this;
    }

    @Override
    public String collatedTextType() {
        return "TEXT COLLATE NOCASE";
    }

    @Override
    public Map<String, String> sampleKeys() {
        return Map.ofEntries(
                Map.entry(collatedTextType(), "'b'; 'A'; 'C'; '_'; '\u00e4x'; 'it''s'"),
                Map.entry("INTEGER", "10; -3; 9"),
                Map.entry("BLOB", "x'ff'; x'00'; 'text'; 1.5; 2; x''"),
                Map.entry("TEXT COLLATE RTRIM", "'a '; 'a b'; 'B'"));
    }

    @Override
    public String generatedKey() {
        return "INTEGER PRIMARY KEY";
    }

    @Override
    public List<String> timeTypes() {
        return List.of("TEXT", "DATETIME");
    }

    @Override
    public String largeText() {
        return "hex(zeroblob(500000))";
    }

    @Override
    public int highestSharedIsolation() {
        return Connection.TRANSACTION_SERIALIZABLE;
    }

    @Override
    public long openConnections() {
        // SQLite removes the write-ahead log when the last connection closes.
        return Files.exists(file("app.db-wal")) ? 1 : 0;
    }

    @Override
    public String countInstalled() {
        return "SELECT count(*) FROM (SELECT name FROM sqlite_master UNION SELECT name FROM sqlite_temp_master) WHERE name LIKE 'observer%'";
    }

    @Override
    public String logTable() {
        return "observer_log";
    }

    @Override
    public String messageTable(String table) {
        return "observer$" + table;
    }

    @Override
    public void writeUnheard(TestApp app, String statement) throws SQLException {
        try (Connection connection = app.connect()) {
            Sql.run(connection.unwrap(SQLiteConnection.class), statement);
        }
        TestApp.eventually(() -> assertThat(app.events(ChangesMissed.class)).isNotEmpty());
    }

    @Override
    public AutoCloseable refuseDeadLetters() {
        execute(
                "CREATE TRIGGER refuse BEFORE INSERT ON observer_dead_letter BEGIN SELECT RAISE(ABORT, 'refused'); END");
        return () -> execute("DROP TRIGGER refuse");
    }

    @Override
    public void forgetOtherRetentions() {
        execute("UPDATE observer_claim SET retention = 0");
    }

    @Override
    public void close() {
        FileSystemUtils.deleteRecursively(folder.toFile());
    }
}
