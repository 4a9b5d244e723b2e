package dev.observer.internal.listener;

import static java.util.Objects.requireNonNull;

import dev.observer.Row;
import dev.observer.RowChange;
import dev.observer.internal.binding.ValueClass;
import dev.observer.internal.dialect.Column;
import dev.observer.internal.durable.DatabaseUnavailableException;
import dev.observer.internal.engine.Engine;
import dev.observer.internal.include.Includes;
import dev.observer.internal.include.JoinFinder;
import dev.observer.internal.include.Joins;
import dev.observer.internal.jdbc.SqlFunction;
import dev.observer.internal.selection.Inventory;
import dev.observer.internal.selection.NamePattern;
import dev.observer.internal.selection.Selection;
import dev.observer.internal.selection.TablePattern;
import dev.observer.internal.support.ConfigurationException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanUtils;
import org.springframework.core.ResolvableType;
import org.springframework.jdbc.CannotGetJdbcConnectionException;
import org.springframework.jdbc.datasource.DataSourceUtils;
import org.springframework.util.ClassUtils;

/** A listener's {@code Set} of keys, with the tables that it includes. */
final class KeyParameter {

    private final Class<?> type;

    /** The type itself, or what a Kotlin value class wraps. */
    private final Class<?> plainType;

    private final Includes includes;

    /** By the names of their DataSources. */
    private final Map<String, Source> sources = new ConcurrentHashMap<>();

    KeyParameter(BeanMethod target, Includes includes) {
        this.type = target.parameter().getGeneric(0).toClass();
        this.includes = includes;
        ValueClass valueClass = ValueClass.of(type);
        this.plainType = valueClass == null
                ? type
                : ClassUtils.resolvePrimitiveIfNecessary(
                        ResolvableType.forType(valueClass.wrappedType()).toClass());
        if (type != Row.class && plainType != UUID.class && !BeanUtils.isSimpleValueType(plainType)) {
            throw new ConfigurationException(
                    includes.origin() + " takes " + target.parameter() + ", which is not a Set of keys.",
                    "Name the key's type, as in Set<Long>, or take a Set<Row> for a key of several columns. For changes take a List.");
        }
    }

    Includes includes() {
        return includes;
    }

    boolean takesRows() {
        return type == Row.class;
    }

    /** Null for the key NULL, which SQLite allows. */
    @Nullable
    Object convert(Row key) {
        if (takesRows()) {
            return key;
        }
        Map<String, @Nullable Object> columns = key.asMap();
        if (columns.size() > 1) {
            throw composite();
        }
        return key.get(columns.keySet().iterator().next(), type);
    }

    private ConfigurationException composite() {
        return new ConfigurationException(
                includes.origin() + " takes keys of the type " + type.getSimpleName() + ", but the key of "
                        + includes.root() + " has several columns.",
                "Take a Set<Row>.");
    }

    void attach(Engine engine, Selection selection) {
        sources.put(engine.name(), new Source(engine, selection));
    }

    Source source(String dataSource) {
        return requireNonNull(sources.get(dataSource));
    }

    boolean isJoinChangedBy(RowChange update) {
        return !includes.entries().isEmpty()
                && source(update.dataSource()).joins().areChangedBy(update);
    }

    /** The tables in one DataSource. */
    final class Source {
        private final Engine engine;
        private final Selection selection;
        private final KeysInUse inUse = new KeysInUse();
        private volatile @Nullable Inventory inventory;
        private volatile @Nullable Joins joins;

        private Source(Engine engine, Selection selection) {
            this.engine = engine;
            this.selection = selection;
        }

        Engine engine() {
            return engine;
        }

        KeysInUse inUse() {
            return inUse;
        }

        /** A root that is yet to be created, or is in another DataSource, is checked at its first change. */
        void check(Inventory database) {
            inventory = database;
            if (database.mayYetHave(includes.root())) {
                return;
            }
            Joins found = joins();
            if (!takesRows()) {
                requireFit(found.key());
            }
            query(connection -> {
                found.check(connection, includes.origin());
                return true;
            });
        }

        private void requireFit(List<Column> key) {
            if (key.size() > 1) {
                throw composite();
            }
            String stored = key.get(0).type();
            if (Number.class.isAssignableFrom(plainType)
                    ? stored.matches(".*(uuid|char|text).*")
                    : plainType == UUID.class && stored.contains("int")) {
                throw new ConfigurationException(
                        includes.origin() + " takes keys of the type " + type.getSimpleName() + ", but "
                                + includes.root() + "." + key.get(0).name() + " is of the type " + stored + ".",
                        "Give the Set the type of that column.");
            }
        }

        Joins joins() {
            Joins known = joins;
            if (known == null) {
                known = query(connection ->
                        new JoinFinder(includes, selection, this::spelt, engine.tables(connection), connection).find());
                joins = known;
            }
            return known;
        }

        /** The catalog is asked again when they are next needed. */
        void forgetJoins() {
            joins = null;
        }

        private TablePattern spelt(TablePattern name) {
            Inventory database = inventory;
            return database == null
                    ? name
                    : database.tables().keySet().stream()
                            .filter(table -> name.matches(table, database.naming()))
                            .findFirst()
                            .map(table -> new TablePattern(
                                    name.origin(),
                                    new NamePattern(table.schema(), true),
                                    new NamePattern(table.table(), true)))
                            .orElse(name);
        }

        /** On the connection of the listener's transaction, if it has one. */
        <T> T query(SqlFunction<Connection, T> work) {
            DataSource dataSource = engine.exposed();
            Connection connection = null;
            try {
                connection = DataSourceUtils.getConnection(dataSource);
                return work.apply(connection);
            } catch (SQLException | CannotGetJdbcConnectionException failure) {
                forgetJoins();
                throw new DatabaseUnavailableException("look up the keys of " + includes.root(), failure);
            } finally {
                DataSourceUtils.releaseConnection(connection, dataSource);
            }
        }
    }
}
