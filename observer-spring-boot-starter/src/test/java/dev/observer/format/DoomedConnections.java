package dev.observer.format;

import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestDatabase;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Properties;
import java.util.Set;
import org.sqlite.jdbc4.JDBC4Connection;

/** Connections whose process dies after a number of statements: from then on nothing reaches the database, not even a rollback. */
final class DoomedConnections {

    private static final Set<String> STATEMENTS = Set.of("createStatement", "prepareStatement", "commit");

    private int left;

    static final class Killed extends Error {
        private static final long serialVersionUID = 1L;
    }

    DoomedConnections(int statements) {
        this.left = statements;
    }

    private void count() {
        if (left-- <= 0) {
            throw new Killed();
        }
    }

    Connection open(TestDatabase database) throws SQLException {
        return database instanceof SqliteDatabase sqlite ? sqlite(sqlite) : server(database.connect());
    }

    private Connection server(Connection real) {
        InvocationHandler handler = (proxy, method, arguments) -> {
            if (STATEMENTS.contains(method.getName())
                    || (left < 0 && !method.getName().equals("close"))) {
                count();
            }
            try {
                return method.invoke(real, arguments);
            } catch (InvocationTargetException failure) {
                throw failure.getCause();
            }
        };
        return (Connection)
                Proxy.newProxyInstance(getClass().getClassLoader(), new Class<?>[] {Connection.class}, handler);
    }

    /** Observer needs the driver's own class. */
    private Connection sqlite(SqliteDatabase database) throws SQLException {
        return new JDBC4Connection(database.url(), database.file("app.db").toString(), new Properties()) {
            @Override
            public PreparedStatement prepareStatement(String sql) throws SQLException {
                count();
                return super.prepareStatement(sql);
            }
        };
    }
}
