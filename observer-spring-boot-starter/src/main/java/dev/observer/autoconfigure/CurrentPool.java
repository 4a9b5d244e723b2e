package dev.observer.autoconfigure;

import dev.observer.internal.jdbc.DataSources;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeansException;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.jdbc.datasource.AbstractDataSource;
import org.springframework.jdbc.datasource.SmartDataSource;

/**
 * Stands for a DataSource bean that has no instance yet, or gets a new one from time to time, as under
 * {@code @RefreshScope}. The engine outlives the instances, and borrows from the newest through this.
 */
final class CurrentPool extends AbstractDataSource implements SmartDataSource {

    private static final Log LOG = LogFactory.getLog(CurrentPool.class);

    private final BeanFactory beans;
    private final String beanName;
    private final Supplier<RuntimeException> unwrapped;
    private volatile @Nullable DataSource newest;
    private volatile boolean closing;

    /** {@code unwrapped} is the error for a bean that never passes through {@link #created}. */
    CurrentPool(BeanFactory beans, String beanName, Supplier<RuntimeException> unwrapped) {
        this.beans = beans;
        this.beanName = beanName;
        this.unwrapped = unwrapped;
    }

    void created(DataSource pool) {
        DataSource before = newest;
        newest = pool;
        if (before != null && !address(before).equals(address(pool))) {
            LOG.warn("Bean \"" + beanName + "\" was created anew with another URL, but Observer stays with the database"
                    + " that it started on. If this is another database or server, restart the application.");
        }
    }

    private static String address(DataSource pool) {
        return String.valueOf(DataSources.url(pool)).replaceFirst("\\?.*", "");
    }

    /** From now on no instance is created, since its scope might not be there to close it. */
    void closing() {
        closing = true;
    }

    /** Named as Spring's own wrappers name it, since a pool's settings are looked for along that property. */
    public DataSource getTargetDataSource() {
        if (!closing && (newest == null || !beans.isPrototype(beanName))) {
            // Has the scope make an instance, if it has none just now.
            beans.getBean(beanName);
        }
        DataSource pool = newest;
        if (pool == null) {
            throw unwrapped.get();
        }
        return pool;
    }

    private DataSource pool() throws SQLException {
        try {
            return getTargetDataSource();
        } catch (BeansException failure) {
            throw new SQLException(failure.getMessage(), failure);
        }
    }

    @Override
    public Connection getConnection() throws SQLException {
        return pool().getConnection();
    }

    @Override
    public Connection getConnection(String user, String password) throws SQLException {
        return pool().getConnection(user, password);
    }

    @Override
    public boolean shouldClose(Connection connection) {
        return !(newest instanceof SmartDataSource smart) || smart.shouldClose(connection);
    }
}
