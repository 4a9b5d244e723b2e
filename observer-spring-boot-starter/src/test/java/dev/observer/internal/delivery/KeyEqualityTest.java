package dev.observer.internal.delivery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.observer.RowChange;
import dev.observer.support.Backend;
import dev.observer.support.ContractTest;
import dev.observer.support.MysqlDatabase;
import dev.observer.support.OnDatabases;
import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestApp;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.dao.DataAccessException;

@OnDatabases({Backend.SQLITE, Backend.POSTGRES, Backend.MYSQL})
class KeyEqualityTest extends ContractTest {

    private record Key(String type, String value, String equal, String other) {}

    private List<Key> keys() {
        if (database instanceof SqliteDatabase) {
            return List.of(new Key("BLOB", "1", "1.0", "1.5"), new Key("TEXT COLLATE NOCASE", "'a'", "'A'", "'b'"));
        }
        if (database instanceof MysqlDatabase) {
            return List.of(
                    new Key("VARCHAR(9) COLLATE utf8mb4_general_ci", "'Maß😀'", "'mas😁 '", "'mat'"),
                    new Key("VARCHAR(9) COLLATE utf8mb4_unicode_520_ci", "'Łøæß'", "'loaess'", "'l'"));
        }
        database.execute(
                "CREATE COLLATION loose (provider = icu, deterministic = false, locale = '@colAlternate=shifted')");
        return List.of(
                new Key("text COLLATE loose", "'o''neil-s s'", "'oneilss'", "'oneal'"),
                new Key("interval", "'1 day'", "'24:00:00'", "'25:00:00'"),
                new Key("interval", "'1 year -1 day -00:00:00.5'", "'358 days 23:59:59.5'", "'1 year'"),
                new Key("float8", "0", "'-0'", "1"),
                new Key("jsonb", "'[1, 2.5]'", "'[1.0, 2.50]'", "'[10, 2.5]'"));
    }

    @Test
    void keysThatTheDatabaseFindsEqualAreOrderedAsOneRow() {
        TestApp app = start();
        for (Key key : keys()) {
            app.execute(
                    "DROP TABLE IF EXISTS k",
                    "CREATE TABLE k (id " + key.type() + " PRIMARY KEY)",
                    "INSERT INTO k VALUES (" + key.value() + ")");
            assertThatThrownBy(() -> app.jdbc().update("INSERT INTO k VALUES (" + key.equal() + ")"))
                    .isInstanceOf(DataAccessException.class);
            app.execute("DELETE FROM k", "INSERT INTO k VALUES (" + key.equal() + "), (" + key.other() + ")");

            List<Object> rows =
                    app.events(RowChange.class).stream().map(Ordering::byRow).toList();
            assertThat(rows.get(2)).as("%s", key).isEqualTo(rows.get(1)).isNotEqualTo(rows.get(3));
        }
    }
}
