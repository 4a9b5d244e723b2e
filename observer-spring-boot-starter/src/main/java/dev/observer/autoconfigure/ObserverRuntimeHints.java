package dev.observer.autoconfigure;

import static org.springframework.aot.hint.MemberCategory.INVOKE_DECLARED_METHODS;
import static org.springframework.aot.hint.MemberCategory.INVOKE_PUBLIC_METHODS;

import dev.observer.ChangeSet;
import dev.observer.ChangesMissed;
import dev.observer.DatabaseEvent;
import dev.observer.Operation;
import dev.observer.Position;
import dev.observer.Row;
import dev.observer.RowChange;
import dev.observer.SchemaChange;
import dev.observer.SnapshotSignal;
import dev.observer.internal.actuator.ObserverHealth;
import dev.observer.internal.jdbc.DataSourceProxy;
import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.ReflectionHints;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.aot.hint.TypeReference;
import org.springframework.boot.context.properties.bind.BindableRuntimeHintsRegistrar;
import org.springframework.context.event.AbstractApplicationEventMulticaster;
import org.springframework.util.ClassUtils;

/** Names the reflection, proxies and resources that Observer uses in any application. */
final class ObserverRuntimeHints implements RuntimeHintsRegistrar {

    private static final String HIBERNATE_OPTIONS = "org.hibernate.type.descriptor.WrapperOptions";
    private static final String FLYWAY_CALLBACK = "org.flywaydb.core.api.callback.Callback";

    @Override
    public void registerHints(RuntimeHints hints, @Nullable ClassLoader classes) {
        hints.resources().registerPattern("dev/observer/internal/**/*.sql");
        BindableRuntimeHintsRegistrar.forTypes(ObserverProperties.class).registerHints(hints);

        ReflectionHints reflection = hints.reflection();
        // The drivers' private fields: SQLite's batch and compiled statement, PostgreSQL's batch, COPY and socket, and
        // MySQL's hosts.
        reflection.registerTypeIfPresent(
                classes, "com.mysql.cj.jdbc.ha.MultiHostMySQLConnection", type -> type.withField("thisAsProxy"));
        reflection.registerTypeIfPresent(
                classes, "com.mysql.cj.jdbc.ha.MultiHostConnectionProxy", type -> type.withField("connectionUrl"));
        reflection.registerTypeIfPresent(
                classes, "org.postgresql.core.QueryExecutorBase", type -> type.withField("pgStream"));
        reflection.registerTypeIfPresent(
                classes, "org.postgresql.core.PGStream", type -> type.withField("nextStreamAvailableCheckTime"));
        reflection.registerTypeIfPresent(
                classes,
                "org.sqlite.core.CoreStatement",
                type -> type.withField("batch").withField("sql"));
        reflection.registerTypeIfPresent(
                classes,
                "org.sqlite.core.CorePreparedStatement",
                type -> type.withField("batchQueryCount")
                        .withField("paramCount")
                        .withField("columnCount"));
        reflection.registerTypeIfPresent(
                classes, "org.postgresql.jdbc.PgConnection", type -> type.withField("copyManager"));
        reflection.registerTypeIfPresent(
                classes,
                "org.postgresql.jdbc.PgStatement",
                type -> type.withField("batchStatements").withField("batchParameters"));
        reflection.registerTypeIfPresent(
                classes, "org.postgresql.core.v3.CompositeParameterList", INVOKE_DECLARED_METHODS);
        reflection.registerType(AbstractApplicationEventMulticaster.class, INVOKE_DECLARED_METHODS);
        reflection.registerType(Row.class, INVOKE_DECLARED_METHODS);
        reflection.registerType(TypeReference.of("java.lang.VirtualThread"));

        // What a listener's condition may call.
        for (Class<?> type : List.of(
                DatabaseEvent.class,
                RowChange.class,
                ChangeSet.class,
                SchemaChange.class,
                ChangesMissed.class,
                SnapshotSignal.class,
                Position.class,
                Operation.class)) {
            reflection.registerType(type, INVOKE_PUBLIC_METHODS);
        }

        for (Class<?> type :
                List.of(DatabaseMetaData.class, Connection.class, PreparedStatement.class, CallableStatement.class)) {
            hints.proxies().registerJdkProxy(type);
            reflection.registerType(type, INVOKE_PUBLIC_METHODS);
        }
        hints.proxies()
                .registerJdkProxy(DataSourceProxy.proxyClass(CurrentPool.class).getInterfaces());
        if (ClassUtils.isPresent(FLYWAY_CALLBACK, classes)) {
            hints.proxies().registerJdkProxy(TypeReference.of(FLYWAY_CALLBACK));
        }
        if (ClassUtils.isPresent(HIBERNATE_OPTIONS, classes)) {
            registerHibernate(hints);
        }
        ObserverHealth.type(classes).ifPresent(indicator -> registerHealth(hints, indicator));
    }

    private static void registerHibernate(RuntimeHints hints) {
        for (String name : List.of(HIBERNATE_OPTIONS, "java.sql.ResultSet", "java.sql.Array")) {
            hints.proxies().registerJdkProxy(TypeReference.of(name));
        }
        for (String name : List.of(
                HIBERNATE_OPTIONS,
                "org.hibernate.metamodel.spi.EmbeddableInstantiator",
                "org.hibernate.engine.spi.SessionFactoryImplementor")) {
            hints.reflection().registerType(TypeReference.of(name), INVOKE_PUBLIC_METHODS);
        }
    }

    private static void registerHealth(RuntimeHints hints, Class<?> indicator) {
        hints.proxies().registerJdkProxy(indicator);
        hints.reflection().registerType(indicator, INVOKE_PUBLIC_METHODS);
        for (String name : List.of(".Health", ".Health$Builder")) {
            hints.reflection().registerType(TypeReference.of(indicator.getPackageName() + name), INVOKE_PUBLIC_METHODS);
        }
    }
}
