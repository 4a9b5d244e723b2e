package dev.observer.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.observer.ChangeContext;
import dev.observer.support.DatabaseTest;
import dev.observer.support.MysqlDatabase;
import dev.observer.support.Sql;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A write in autocommit mode has the same row count and warnings with a context as without. */
@Tag("mysql")
class MysqlDiagnosticsTest extends DatabaseTest {

    @Override
    protected TestDatabase newDatabase() {
        return new MysqlDatabase();
    }

    @ParameterizedTest
    @ValueSource(strings = {"mysql", "mariadb"})
    void keepsThem(String driver) throws SQLException {
        TestApp app =
                startWithTable("spring.datasource.url=" + database.url().replaceFirst("jdbc:\\w+", "jdbc:" + driver));
        try (Connection connection = app.connect()) {
            List<String> plain = diagnostics(connection);
            assertThat(plain).contains("ROW_COUNT()=2", "Code=1062");
            try (ChangeContext ignored = ChangeContext.with("user", "ann")) {
                assertThat(diagnostics(connection)).isEqualTo(plain);
            }
        }
    }

    private static List<String> diagnostics(Connection connection) throws SQLException {
        List<String> found = new ArrayList<>();
        try (Statement statement = connection.createStatement()) {
            statement.execute("INSERT INTO t VALUES (1, ''), (2, '')");
            found.addAll(values(connection, "SELECT ROW_COUNT(), row_count() + 1 AS more"));
            found.addAll(values(connection, "SELECT ROW_COUNT()"));
            statement.executeUpdate("INSERT IGNORE INTO t VALUES (1, ''), (2, ''), (3, '')");
            found.add(statement.getWarnings().getNextWarning().getMessage());
            found.addAll(values(connection, "SHOW WARNINGS"));
            statement.executeUpdate("DELETE FROM t");
            found.add(String.valueOf(statement.getWarnings()));
            found.addAll(values(connection, "SHOW WARNINGS"));
        }
        return found;
    }

    private static List<String> values(Connection connection, String query) throws SQLException {
        List<String> values = new ArrayList<>();
        try (PreparedStatement statement = connection.prepareStatement(query);
                ResultSet rows = statement.executeQuery()) {
            while (rows.next()) {
                for (int i = 1; i <= rows.getMetaData().getColumnCount(); i++) {
                    values.add(rows.getMetaData().getColumnLabel(i) + "=" + rows.getString(i));
                }
            }
        }
        return values;
    }

    @Test
    void refusesAQuestionThatWasPreparedBeforeTheWrite() throws SQLException {
        try (Connection connection = startWithTable().connect();
                PreparedStatement count = connection.prepareStatement("SELECT ROW_COUNT()");
                ChangeContext ignored = ChangeContext.with("user", "ann")) {
            Sql.run(connection, "INSERT INTO t VALUES (1, '')");

            assertThatThrownBy(count::executeQuery).hasMessageContaining("made after that write");
        }
    }
}
