package dev.observer.internal.mysql.stream;

import static java.util.Objects.requireNonNull;

import dev.observer.internal.mysql.cascade.CascadeReach;
import dev.observer.internal.mysql.catalog.Cascade;
import dev.observer.internal.mysql.catalog.CatalogTable;
import dev.observer.internal.mysql.catalog.MysqlCatalog;
import dev.observer.internal.mysql.catalog.TableDefinition;
import dev.observer.internal.mysql.driver.MysqlConnection;
import dev.observer.internal.mysql.driver.Server;
import dev.observer.internal.mysql.log.Claims;
import dev.observer.internal.mysql.log.OwnTables;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.selection.ExcludedColumn;
import dev.observer.internal.selection.ExcludedColumns;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * The claims, and the tables of every database that they reach into, as of the relay's place. The stream shows all databases of
 * the server, but only those that the application's own login can see are followed.
 */
final class KnownTables {

    private static final Log LOG = LogFactory.getLog(KnownTables.class);

    private final OwnTables own;
    private final MysqlConnection catalog;
    private final Server server;
    private final Set<String> passedOver = new HashSet<>();
    private Map<TableName, TableDefinition> shapes;
    private Claims claims;

    /** The tables with excluded columns that have been dropped or renamed, until another takes the name. */
    private final Map<TableName, ExcludedColumns> vacated = new HashMap<>();

    /** Whether {@link #shapes} has been handed out, and must be copied before it is changed. */
    private boolean shared = true;

    private long version;

    KnownTables(
            OwnTables own,
            MysqlConnection catalog,
            Server server,
            Map<TableName, TableDefinition> shapes,
            Claims claims)
            throws SQLException {
        this.own = own;
        this.catalog = catalog;
        this.server = server;
        this.shapes = shapes;
        this.claims = claims;
        completeKeys();
        use(claims);
    }

    Claims claims() {
        return claims;
    }

    MysqlConnection catalog() {
        return catalog;
    }

    /** Rises with each change. */
    long version() {
        return version;
    }

    /** A map that will not change. It is the same one for as long as no table changes. */
    Map<TableName, TableDefinition> shapes() {
        shared = true;
        return shapes;
    }

    void use(Claims next) throws SQLException {
        claims = next;
        version++;
        passedOver.clear();
        for (String schema : catalog.call(MysqlCatalog::schemas)) {
            if (!isFollowed(schema) && isWanted(schema) && !isObservers(schema)) {
                adopt(schema);
            }
        }
        shapes().forEach(this::put);
    }

    boolean isFollowed(String schema) {
        return shapes.containsKey(new TableName(schema, ""));
    }

    /** Whether a database is followed. If it is wanted and has come into sight, it is from now on. */
    boolean follows(String schema) throws SQLException {
        if (!isFollowed(schema) && mayFollow(schema)) {
            adopt(schema);
        }
        return isFollowed(schema);
    }

    /** A new database has no tables, whatever the catalog shows by now. */
    void created(String schema) throws SQLException {
        passedOver.remove(schema);
        if (!isFollowed(schema) && mayFollow(schema)) {
            put(new TableName(schema, ""), TableDefinition.EMPTY);
        }
    }

    /** Privileges may have been granted. */
    void lookAgain() {
        if (!passedOver.isEmpty()) {
            passedOver.clear();
            version++;
        }
    }

    private boolean mayFollow(String schema) throws SQLException {
        if (!isWanted(schema) || passedOver.contains(schema)) {
            return false;
        }
        boolean visible = catalog.call(MysqlCatalog::schemas).contains(schema) && !isObservers(schema);
        if (!visible) {
            passedOver.add(schema);
        }
        return visible;
    }

    private boolean isObservers(String schema) throws SQLException {
        return catalog.call(connection -> own.isObservers(connection, schema));
    }

    private boolean isWanted(String schema) {
        return schema.equals(own.naming().defaultSchema()) || claims.wantsSchema(schema);
    }

    /** Takes a database's tables from the catalog, which may be ahead of the place. Table maps correct that later. */
    private void adopt(String schema) throws SQLException {
        Map<TableName, TableDefinition> former = new HashMap<>();
        tablesOf(schema).forEach(table -> former.put(table, requireNonNull(remove(table))));
        put(new TableName(schema, ""), TableDefinition.EMPTY);
        List<CatalogTable> found = catalog.call(connection -> MysqlCatalog.tables(connection, schema, null));
        Map<String, List<Cascade>> cascades =
                catalog.call(connection -> MysqlCatalog.cascades(connection, schema, null));
        // A table that is gone may have been renamed to one that is new.
        TableDefinition gone = TableDefinition.EMPTY.withSecrets(former.entrySet().stream()
                .filter(table -> found.stream().noneMatch(now -> now.name().equals(table.getKey())))
                .flatMap(table -> table.getValue().secrets().stream()));
        for (CatalogTable table : found) {
            if (table.isTable()) {
                TableDefinition before = former.get(table.name());
                put(
                        table.name(),
                        (before != null
                                        ? before.foundWith(table.columnNames())
                                        : TableDefinition.of(table.columnNames())
                                                .withSecrets(gone.secrets().stream()
                                                        .filter(secret -> TableDefinition.indexOf(
                                                                        table.columnNames(), secret.column())
                                                                >= 0)))
                                .withVersioning(table.isVersioned())
                                .withTypes(table.types())
                                .withCascades(cascades.getOrDefault(table.name().table(), List.of())));
            }
        }
        followParents(cascades.values().stream().flatMap(List::stream).toList());
    }

    /** A cascade may come by way of a table in another database. */
    private void followParents(List<Cascade> cascades) throws SQLException {
        for (Cascade cascade : cascades) {
            if (!isFollowed(cascade.parent().schema())) {
                adopt(cascade.parent().schema());
            }
        }
    }

    /** After a stretch of the log was lost. */
    void readAgain() throws SQLException {
        for (TableName name : shapes().keySet()) {
            if (name.table().isEmpty()) {
                adopt(name.schema());
            }
        }
        use(catalog.call(connection -> Claims.load(connection, own)));
    }

    /** After a table was made in a way that the log lacks. */
    void readAgain(TableName name) throws SQLException {
        CatalogTable table = describe(name).orElse(null);
        if (table != null) {
            TableDefinition before = get(name);
            TableDefinition after = (before == null
                            ? TableDefinition.of(table.columnNames())
                            : before.foundWith(table.columnNames()))
                    .withVersioning(table.isVersioned())
                    .withTypes(table.types())
                    .withCascades(cascadesOf(name));
            putNamed(name, after, true);
        }
    }

    /** Asks the catalog for types that no statement has told. Only MariaDB has any that its table maps leave open. */
    TableDefinition withTypes(TableName table, TableDefinition shape) throws SQLException {
        return !server.isMariadb() || shape.types().size() == shape.columns().size()
                ? shape
                : put(
                        table,
                        shape.withTypes(describe(table).map(CatalogTable::types).orElse(Map.of())));
    }

    Optional<CatalogTable> describe(TableName table) throws SQLException {
        return catalog.call(connection -> MysqlCatalog.table(connection, table)).filter(CatalogTable::isTable);
    }

    /** A statement's keys. The catalog has their names, unless they have been dropped or changed by now. */
    List<Cascade> cascadesOf(TableName child, List<Cascade> declared) throws SQLException {
        List<Cascade> present = new ArrayList<>(cascadesOf(child));
        List<Cascade> keys = new ArrayList<>();
        for (Cascade written : declared) {
            Cascade key = written.to(spelt(written.parent()), UnaryOperator.identity());
            Cascade found = present.stream().filter(key::isLike).findFirst().orElse(null);
            present.remove(found);
            if (found != null) {
                keys.add(
                        key.parentColumns().isEmpty()
                                ? found
                                : new Cascade(
                                        found.name(),
                                        key.columns(),
                                        key.parent(),
                                        key.parentColumns(),
                                        key.onDelete(),
                                        key.onUpdate()));
            } else if (!key.name().equals(Cascade.IN_COLUMN)) {
                keys.add(key);
            } else if (takesKeysInColumns()) {
                keys.add(new Cascade(
                        "", key.columns(), key.parent(), key.parentColumns(), key.onDelete(), key.onUpdate()));
            }
        }
        followParents(keys);
        return keys;
    }

    private boolean takesKeysInColumns() {
        return server.isMariadb()
                || !server.variables().getOrDefault("version", "").startsWith("8.");
    }

    /** Format 2 has no key's own columns, and none of the keys whose rules the catalog hides. */
    private void completeKeys() throws SQLException {
        for (TableName database : shapes().keySet().stream()
                .filter(name -> name.table().isEmpty())
                .toList()) {
            String schema = database.schema();
            List<Cascade> stored = tablesOf(schema).stream()
                    .flatMap(table -> requireNonNull(get(table)).cascades().stream())
                    .toList();
            boolean hidden = stored.isEmpty()
                    && server.isMariadb()
                    && !catalog.call(connection -> MysqlCatalog.showsRules(connection, schema));
            if (hidden || stored.stream().anyMatch(key -> key.columns().isEmpty())) {
                Map<String, List<Cascade>> present =
                        catalog.call(connection -> MysqlCatalog.cascades(connection, schema, null));
                for (TableName table : tablesOf(schema)) {
                    TableDefinition shape = requireNonNull(get(table));
                    List<Cascade> now = present.getOrDefault(table.table(), List.of());
                    put(
                            table,
                            shape.withCascades(
                                    hidden
                                            ? now
                                            : shape.cascades().stream()
                                                    .map(key -> now.stream()
                                                            .filter(other -> key.columns()
                                                                            .isEmpty()
                                                                    && other.name()
                                                                            .equals(key.name())
                                                                    && key.actsLike(other))
                                                            .findFirst()
                                                            .orElse(key))
                                                    .toList()));
                    followParents(now);
                }
            }
        }
    }

    /** The observed tables that a write may change unseen by way of this key. */
    List<TableName> reachedBy(Cascade key) {
        CascadeReach reach = new CascadeReach(shapes, claims::observes);
        return reach.from(key.parent()).stream()
                .filter(link -> !server.logsCascades() && link.key().equals(key))
                .flatMap(link -> Stream.concat(reach.effects(link, true).stream(), reach.effects(link, false).stream()))
                .map(CascadeReach.Effect::table)
                .filter(claims::observes)
                .toList();
    }

    List<Cascade> cascadesOf(TableName child) throws SQLException {
        List<Cascade> cascades = catalog.call(
                        connection -> MysqlCatalog.cascades(connection, child.schema(), child.table()))
                .getOrDefault(child.table(), List.of());
        followParents(cascades);
        return cascades;
    }

    @Nullable
    TableDefinition get(TableName table) {
        return shapes.get(table);
    }

    /** Returns it with the columns marked that the claims exclude. */
    TableDefinition put(TableName table, TableDefinition shape) {
        TableDefinition hiding = shape.hiding(claims.followed(), table, own.naming());
        TableDefinition former = shapes.getOrDefault(table, TableDefinition.EMPTY);
        if (!hiding.equals(shapes.get(table))) {
            changeable().put(table, hiding);
            Set<ExcludedColumn> named = TableDefinition.of(shape.columns())
                    .hiding(claims.followed(), table, own.naming())
                    .secrets();
            hiding.secrets().stream()
                    .filter(secret ->
                            !named.contains(secret) && !former.secrets().contains(secret))
                    .forEach(secret -> LOG.warn(ExcludedColumns.notice(table, secret.column())));
        }
        return hiding;
    }

    /**
     * As {@link #put}, for a table that has just got its name. The binary log will not say where its rows come from, so it
     * gets the excluded columns of any table that it may be a copy of.
     */
    TableDefinition putNamed(TableName table, TableDefinition shape, boolean isNew) {
        if (claims.followed().isEmpty()) {
            return put(table, shape);
        }
        ExcludedColumns copy =
                shape.hiding(claims.followed(), table, own.naming()).excludedAs(table);
        Stream<ExcludedColumns> others = shapes.entrySet().stream()
                .filter(other -> !other.getValue().secrets().isEmpty())
                .map(other -> other.getValue().excludedAs(other.getKey()));
        // One that is made anew under the name cannot be filled from the table that was dropped.
        Stream<ExcludedColumn> inherited =
                Stream.ofNullable(vacated.remove(table)).flatMap(former -> former.inRenamedTable(copy, isNew));
        return put(
                table,
                shape.withSecrets(Stream.concat(
                        inherited,
                        others.flatMap(
                                other -> isNew ? other.inNewTable(copy, false) : other.inRenamedTable(copy, false)))));
    }

    @Nullable
    TableDefinition remove(TableName table) {
        TableDefinition shape = shapes.containsKey(table) ? changeable().remove(table) : null;
        if (shape != null && !shape.secrets().isEmpty()) {
            vacated.put(table, shape.excludedAs(table));
        }
        return shape;
    }

    /** Has the foreign keys that refer to a table follow its new name, and its columns' new names. */
    void repoint(TableName from, TableName to, UnaryOperator<String> newName) {
        Map<TableName, TableDefinition> children = new HashMap<>();
        shapes.forEach((child, shape) -> {
            if (shape.cascades().stream().anyMatch(key -> key.parent().equals(from))) {
                children.put(
                        child,
                        shape.withCascades(shape.cascades().stream()
                                .map(key -> key.parent().equals(from) ? key.to(to, newName) : key)
                                .toList()));
            }
        });
        children.forEach(this::put);
    }

    private Map<TableName, TableDefinition> changeable() {
        if (shared) {
            shapes = new HashMap<>(shapes);
            shared = false;
        }
        version++;
        return shapes;
    }

    List<TableName> tablesOf(String schema) {
        return tables().filter(table -> table.schema().equals(schema)).toList();
    }

    /** Those that anyone observes, with the tables of messages. */
    List<TableName> observed() {
        return Stream.concat(tables(), own.messages().stream())
                .filter(claims::observes)
                .toList();
    }

    private Stream<TableName> tables() {
        return shapes.keySet().stream()
                .filter(table -> !table.table().isEmpty())
                .sorted(Comparator.comparing(TableName::toString));
    }

    List<String> visible(TableDefinition shape) {
        return shape.visible(claims.exclusions());
    }

    /** A name from a statement, as the server stores it. */
    TableName spelt(TableName name) {
        if (server.storesNamesInLowerCase()) {
            return new TableName(
                    name.schema().toLowerCase(Locale.ROOT), name.table().toLowerCase(Locale.ROOT));
        }
        return !server.ignoresCaseOfNames()
                ? name
                : shapes.keySet().stream()
                        .filter(known -> known.toString().equalsIgnoreCase(name.toString()))
                        .findFirst()
                        .orElse(name);
    }
}
