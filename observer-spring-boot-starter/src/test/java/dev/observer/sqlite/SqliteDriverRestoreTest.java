package dev.observer.sqlite;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.support.DatabaseTest;
import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import java.nio.file.Path;
import java.sql.Connection;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.sqlite.SQLiteConnection;

class SqliteDriverRestoreTest extends DatabaseTest {

    @Override
    protected TestDatabase newDatabase() {
        return new SqliteDatabase();
    }

    @ParameterizedTest
    @ValueSource(strings = {"auto", "always"})
    void aRestoreThroughTheDriversOwnApiIsAGap(String durable, @TempDir Path folder) throws Exception {
        TestApp app = startWithTable("observer.sqlite.durable=" + durable);
        String backup = folder.resolve("backup").toString();
        app.execute("INSERT INTO t VALUES (1, 'kept')");
        try (Connection connection = app.connect()) {
            connection.unwrap(SQLiteConnection.class).getDatabase().backup("main", backup, null);
        }
        app.execute("INSERT INTO t VALUES (2, 'lost')");
        assertThat(app.heardRows()).containsExactly("INSERT t {id=1, v=kept}", "INSERT t {id=2, v=lost}");

        try (Connection connection = app.connect()) {
            connection.unwrap(SQLiteConnection.class).getDatabase().restore("main", backup, null);
        }
        TestApp.eventually(() -> assertThat(app.heardRows()).contains("MISSED t"));

        app.execute("INSERT INTO t VALUES (3, 'new')");
        assertThat(app.heardRows()).endsWith("INSERT t {id=3, v=new}");
    }
}
