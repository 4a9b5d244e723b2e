package dev.observer.format;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.support.DatabaseTest;
import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Test;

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
}
