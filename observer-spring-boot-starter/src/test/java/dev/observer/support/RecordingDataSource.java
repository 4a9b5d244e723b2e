package dev.observer.support;

import com.zaxxer.hikari.HikariDataSource;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.springframework.jdbc.datasource.DelegatingDataSource;

/** A pool that notes each statement and savepoint that reaches it. */
public class RecordingDataSource extends DelegatingDataSource implements AutoCloseable {

    private final List<String> calls = new CopyOnWriteArrayList<>();

    public RecordingDataSource(String url) {
        HikariDataSource pool = new HikariDataSource();
        pool.setJdbcUrl(url);
        pool.setMinimumIdle(1);
        setTargetDataSource(pool);
    }

    /** The first word of each since the last call; every SELECT from a catalog is "CATALOG". */
    public List<String> takeCalls() {
        List<String> taken = List.copyOf(calls);
        calls.clear();
        return taken;
    }

    public boolean hasConnected() {
        return ((HikariDataSource) getTargetDataSource()).isRunning();
    }

    @Override
    public Connection getConnection() throws SQLException {
        Connection connection = super.getConnection();
        return (Connection) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {Connection.class}, (proxy, method, arguments) -> {
                    if (method.getName().equals("prepareStatement")) {
                        String sql = (String) arguments[0];
                        calls.add(
                                sql.matches("(?s).*(pragma_|pg_catalog|information_schema).*")
                                        ? "CATALOG"
                                        : sql.split(" ")[0]);
                    } else if (method.getName().matches("setSavepoint|createStatement")) {
                        calls.add(method.getName());
                    }
                    try {
                        return method.invoke(connection, arguments);
                    } catch (InvocationTargetException failure) {
                        throw failure.getCause();
                    }
                });
    }

    @Override
    public void close() {
        ((HikariDataSource) getTargetDataSource()).close();
    }
}
