package dev.observer.autoconfigure;

import dev.observer.internal.jdbc.DataSources;
import dev.observer.internal.jdbc.SharedPool;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import javax.sql.DataSource;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;

/**
 * Where the wrapper sits beneath a {@code TransactionAwareDataSourceProxy}, a transaction manager may have been given
 * the pool itself. The proxy would then hand out that manager's connections, which are not observed.
 */
final class TransactionManagers {

    private final List<DataSourceTransactionManager> managers = new ArrayList<>();
    private final IdentityHashMap<Object, DataSource> wrappers = new IdentityHashMap<>();

    synchronized void add(DataSourceTransactionManager manager) {
        managers.add(manager);
        redirect();
    }

    /** Has the managers of its pool use the wrapper, whichever of them is created first. */
    synchronized void follow(DataSource observed) {
        for (DataSource link : DataSources.chain(observed)) {
            if (link instanceof SharedPool wrapper) {
                wrappers.put(wrapper.getWrappedObject(), link);
            }
        }
        redirect();
    }

    private void redirect() {
        for (DataSourceTransactionManager manager : managers) {
            DataSource wrapper = wrappers.get(manager.getDataSource());
            if (wrapper != null) {
                manager.setDataSource(wrapper);
            }
        }
    }
}
