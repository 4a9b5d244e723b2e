package dev.observer.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.observer.support.Sql;
import dev.observer.support.TestApp;
import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;

class MysqlPartitionTest extends MysqlTest {

    private TestApp startWithPartitions() {
        database.execute("""
                CREATE TABLE t (id INT PRIMARY KEY) PARTITION BY LIST (id)
                (PARTITION a VALUES IN (1), PARTITION b VALUES IN (2), PARTITION c VALUES IN (3), PARTITION d VALUES IN (4))""");
        return start();
    }

    @Test
    void onlyAPartitionWithRowsIsAGapWhenTheApplicationRemovesIt() throws SQLException {
        TestApp app = startWithPartitions();

        app.execute("INSERT INTO t VALUES (1), (2)", "ALTER TABLE t TRUNCATE PARTITION c");
        try (Connection connection = app.connect()) {
            connection.setAutoCommit(false);
            Sql.run(connection, "DELETE FROM t WHERE id = 2", "ALTER TABLE t DROP PARTITION b, `c`");
        }
        assertThat(app.heard()).containsExactly("INSERT t {id=1}", "INSERT t {id=2}", "DELETE t {id=2}");

        app.execute("ALTER TABLE t DROP PARTITION a");
        assertThat(app.heard()).containsExactly("MISSED t");
    }

    @Test
    void aWriteAfterThePartitionWasFoundEmptyMakesItAGapAgain() {
        TestApp app = startWithPartitions();
        String dropAll = "ALTER TABLE t DROP PARTITION a, b, c, d";
        assertThatThrownBy(() -> app.execute(dropAll)).hasMessageContaining("partitions");

        database.execute("INSERT INTO t VALUES (1)", "ALTER TABLE t TRUNCATE PARTITION a, b, c, d");

        assertThat(app.heard()).containsExactly("INSERT t {id=1}", "MISSED t");
    }
}
