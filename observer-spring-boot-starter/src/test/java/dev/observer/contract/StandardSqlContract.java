package dev.observer.contract;

import static dev.observer.support.Backend.LOGICAL;
import static dev.observer.support.Backend.POSTGRES;
import static dev.observer.support.Backend.SQLITE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.ChangeContext;
import dev.observer.RowChange;
import dev.observer.support.ContractTest;
import dev.observer.support.OnDatabases;
import dev.observer.support.TestApp;
import org.junit.jupiter.api.Test;

/** What is heard of SQL that SQLite and PostgreSQL have, and MySQL lacks: DDL in transactions, RETURNING, and logged cascades. */
@OnDatabases({SQLITE, POSTGRES, LOGICAL})
public class StandardSqlContract extends ContractTest {

    @Test
    void hearsUpsertsCascadesAndGeneratedColumns() {
        database.execute(
                "CREATE TABLE p (id INTEGER PRIMARY KEY, n INTEGER, twice INTEGER GENERATED ALWAYS AS (n * 2) STORED)",
                "CREATE TABLE c (p INTEGER REFERENCES p ON DELETE CASCADE)");
        TestApp app = start();
        String upsert = "INSERT INTO p (id, n) VALUES (1, 1) ON CONFLICT (id) DO UPDATE SET n = p.n + 1";

        app.execute(upsert, upsert, "INSERT INTO p (id) VALUES (1) ON CONFLICT DO NOTHING", "INSERT INTO c VALUES (1)");
        assertThat(app.heard())
                .containsExactly(
                        "INSERT p {id=1, n=1, twice=2}",
                        "UPDATE p {id=1, n=1, twice=2} {id=1, n=2, twice=4}",
                        "INSERT c {p=1}");

        app.execute("DELETE FROM p");
        assertThat(app.heard()).containsExactlyInAnyOrder("DELETE c {p=1}", "DELETE p {id=1, n=2, twice=4}");
    }

    @Test
    void hearsAWriteThatReturnsRowsAndItsContextBehindAWithClause() {
        TestApp app = startWithTable();

        try (ChangeContext ignored = ChangeContext.with("user", "ann")) {
            assertThat(app.jdbc()
                            .queryForList(
                                    "WITH n(id) AS (SELECT 7) INSERT INTO t SELECT id, 'r' FROM n RETURNING id",
                                    Integer.class))
                    .containsExactly(7);
        }

        assertThat(app.events(RowChange.class))
                .map(change -> TestApp.text(change) + change.context())
                .containsExactly("INSERT t {id=7, v=r}{user=ann}");
    }

    @Test
    void ddlAndRowsOfOneTransactionMakeOneCommit() {
        TestApp app = startWithTable();

        app.execute(
                "BEGIN",
                "INSERT INTO t VALUES (1, 'a')",
                "ALTER TABLE t DROP COLUMN v",
                "INSERT INTO t VALUES (2)",
                "COMMIT");

        assertThat(app.events())
                .map(TestApp::text)
                .containsExactly("INSERT t {id=1, v=a}", "ALTERED t [id]", "INSERT t {id=2}", "COMMIT 2");
    }

    @Test
    void forgetsDdlThatWasRolledBack() {
        TestApp app = startWithTable();

        app.execute(
                "BEGIN",
                "ALTER TABLE t RENAME COLUMN v TO w",
                "INSERT INTO t VALUES (1, 'undone')",
                "ROLLBACK",
                "BEGIN",
                "INSERT INTO t VALUES (2, 'b')",
                "SAVEPOINT s",
                "ALTER TABLE t DROP COLUMN v",
                "INSERT INTO t VALUES (3)",
                "ROLLBACK TO s",
                "INSERT INTO t VALUES (4, 'd')",
                "SAVEPOINT s",
                "DROP TABLE t",
                "ROLLBACK TO s",
                "COMMIT");

        assertThat(app.heard()).containsExactly("INSERT t {id=2, v=b}", "INSERT t {id=4, v=d}");
    }

    @Test
    void saysSoWhenANewTableComesWithRows() {
        TestApp app = start();

        app.execute("CREATE TABLE u AS SELECT 1 AS id");

        assertThat(app.heard()).containsExactly("CREATED u [id]", "MISSED u");
    }
}
