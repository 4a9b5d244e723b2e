package dev.observer.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.observer.RowChange;
import dev.observer.support.DatabaseTest;
import dev.observer.support.PostgresDatabase;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Types;
import org.junit.jupiter.api.Test;
import org.postgresql.PGStatement;

class PostgresCallableStatementTest extends DatabaseTest {

    @Override
    protected TestDatabase newDatabase() {
        return new PostgresDatabase();
    }

    @Test
    void passesParametersAndErrorsThrough() throws SQLException {
        database.execute(
                PostgresTest.TABLE,
                "CREATE FUNCTION f(n int) RETURNS int LANGUAGE sql AS 'INSERT INTO t VALUES (n) RETURNING id + 1'");
        TestApp app = closing(new TestApp(database.url()));
        try (Connection connection = app.connect();
                CallableStatement call = connection.prepareCall("{? = call f(?)}")) {
            call.registerOutParameter(1, Types.INTEGER);
            call.setInt(2, 7);
            call.execute();

            assertThat(call.getInt(1)).isEqualTo(8);
            assertThatExceptionOfType(SQLException.class).isThrownBy(() -> call.getInt(3));
            assertThatExceptionOfType(SQLException.class)
                    .isThrownBy(call::execute)
                    .matches(duplicate -> "23505".equals(duplicate.getSQLState()));
        }
        assertThat(app.events(RowChange.class)).hasSize(1);
    }

    @Test
    void leadsBackToItselfAndNotPastTheWrapper() throws SQLException {
        TestApp app = closing(new TestApp(database.url()));
        try (Connection connection = app.connect();
                CallableStatement call = connection.prepareCall("SELECT 1");
                CallableStatement other = connection.prepareCall("SELECT 1")) {
            assertThat(call.executeQuery().getStatement()).isSameAs(call);
            assertThat(call.getConnection()).isSameAs(connection);
            assertThat(call.unwrap(CallableStatement.class)).isSameAs(call);
            assertThat(call.unwrap(PreparedStatement.class)).isSameAs(call);
            assertThat(call.unwrap(PGStatement.class)).isNotSameAs(call);
            assertThat(call).isIn(other, call).isNotEqualTo(other);
        }
    }
}
