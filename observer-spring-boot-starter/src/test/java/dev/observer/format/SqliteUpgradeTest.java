package dev.observer.format;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.support.DatabaseTest;
import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import java.io.IOException;
import java.sql.Connection;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.sqlite.SQLiteConnection;

class SqliteUpgradeTest extends DatabaseTest {

    @Override
    protected TestDatabase newDatabase() {
        return new SqliteDatabase("journal_mode=WAL&busy_timeout=20000");
    }

    @Test
    void formatOneGetsTheTableOfDroppedTablesAndShutsOutItsRelease() throws IOException {
        Fixtures.loadSqlite((SqliteDatabase) database, 1);

        TestApp app = start();

        TestApp.eventually(
                () -> assertThat(database.jdbc().queryForMap("SELECT format, oldest_format FROM observer_meta"))
                        .isEqualTo(Map.of("format", 3, "oldest_format", 3)));
        app.execute("DROP TABLE t");
        assertThat(database.jdbc().queryForList("SELECT name FROM \"observer$dropped\"", String.class))
                .containsExactly("t");
        assertThat(app.heard()).containsExactly("DROPPED t []");
    }

    @Test
    void anOldBackupThatIsRestoredUnderARunningInstanceIsUpgraded() throws Exception {
        SqliteDatabase backup = closing(new SqliteDatabase());
        Fixtures.loadSqlite(backup, 2);
        Fixtures.loadSqlite((SqliteDatabase) database, 2);
        TestApp app = start("observer.tables=t");

        try (Connection connection = app.connect()) {
            connection
                    .unwrap(SQLiteConnection.class)
                    .getDatabase()
                    .restore("main", backup.file("app.db").toString(), null);
        }

        TestApp.eventually(() -> assertThat(app.heardRows()).contains("MISSED t"));
        app.execute("INSERT INTO t VALUES (3, 'new', 1.5)");
        assertThat(app.heardRows()).endsWith("INSERT t {id=3, v=new, w=1.5}");
        assertThat(database.jdbc().queryForObject("SELECT format FROM observer_meta", Integer.class))
                .isEqualTo(3);
    }
}
