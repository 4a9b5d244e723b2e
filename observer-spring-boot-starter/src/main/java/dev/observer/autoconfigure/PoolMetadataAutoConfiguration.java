package dev.observer.autoconfigure;

import dev.observer.internal.jdbc.DataSourceProxy;
import dev.observer.internal.jdbc.DataSources;
import java.util.Objects;
import javax.sql.DataSource;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.jdbc.metadata.CompositeDataSourcePoolMetadataProvider;
import org.springframework.boot.jdbc.metadata.DataSourcePoolMetadataProvider;
import org.springframework.context.annotation.Bean;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;

/**
 * Boot reads a pool's private fields for its metrics, and in a proxy those are empty. This shows its providers the pool
 * itself. It comes before them, because metrics ask providers in the order of their definition.
 */
@AutoConfiguration(
        beforeName = {
            "org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration",
            "org.springframework.boot.autoconfigure.jdbc.DataSourceAutoConfiguration"
        })
@ConditionalOnClass(name = "org.springframework.boot.jdbc.metadata.DataSourcePoolMetadataProvider")
@ConditionalOnProperty(name = "observer.enabled", matchIfMissing = true)
final class PoolMetadataAutoConfiguration {

    @Bean
    @Order(Ordered.HIGHEST_PRECEDENCE)
    DataSourcePoolMetadataProvider observerPoolMetadataProvider(
            ObjectProvider<DataSourcePoolMetadataProvider> providers) {
        return dataSource -> {
            DataSource pool = DataSources.chain(dataSource).stream()
                    .map(DataSourceProxy::targetOf)
                    .filter(Objects::nonNull)
                    .findFirst()
                    .orElse(null);
            return pool == null
                    ? null
                    : new CompositeDataSourcePoolMetadataProvider(
                                    providers.orderedStream().toList())
                            .getDataSourcePoolMetadata(pool);
        };
    }
}
