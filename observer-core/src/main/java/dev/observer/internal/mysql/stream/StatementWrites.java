package dev.observer.internal.mysql.stream;

import dev.observer.Operation;
import dev.observer.internal.mysql.cascade.CascadeReach;
import dev.observer.internal.mysql.catalog.MysqlCatalog;
import dev.observer.internal.mysql.catalog.StoredPrograms;
import dev.observer.internal.mysql.catalog.StoredPrograms.Program;
import dev.observer.internal.mysql.catalog.Tokens;
import dev.observer.internal.mysql.catalog.Writes;
import dev.observer.internal.mysql.catalog.Writes.Write;
import dev.observer.internal.mysql.driver.MysqlSyntax;
import dev.observer.internal.mysql.log.OwnTables;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.sql.SqlText;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Finds the observed tables that a write may have changed where the log has only its text: those that it names as its targets,
 * and those behind their views, triggers and foreign keys, and behind the routines that it calls. Where such code cannot be
 * read, every table counts of the databases that the statement touches.
 */
final class StatementWrites {

    static final String REASON = "a session has written with another binlog_format than ROW";

    private static final StoredPrograms NONE = new StoredPrograms(Map.of(), false, 0);

    private final OwnTables own;
    private final KnownTables known;
    private final Supplier<CascadeReach> cascades;
    private final Map<String, StoredPrograms> programs = new HashMap<>();
    private @Nullable List<String> schemas;

    /** Tables that were made since the log last had a new trigger. They are known to have none, even after they have gone. */
    private final Set<TableName> withoutTriggers = new HashSet<>();

    // The catalog is ahead of the log. These say what was taken from it, until the log has caught up with it.
    private final Set<String> touched = new HashSet<>();
    private final Set<String> seen = new HashSet<>();
    private final Set<TableName> used = new HashSet<>();
    private final Set<String> madeSinceLastWrite = new HashSet<>();
    private long readAt;

    StatementWrites(OwnTables own, KnownTables known, Supplier<CascadeReach> cascades) {
        this.cascades = cascades;
        this.own = own;
        this.known = known;
    }

    List<TableName> tablesOf(Tokens statement, String schema) throws SQLException {
        madeSinceLastWrite.clear();
        Search search = new Search();
        search.follow(statement, schema);
        // A query is logged only for the sake of a function that writes.
        boolean opaque = search.opaque || search.written.isEmpty();
        touched.addAll(search.databases);
        if (!opaque && search.changed.stream().noneMatch(this::mayBeObserved)) {
            return List.of();
        }
        return known.observed().stream()
                .filter(table -> search.changed.contains(own.stored(table))
                        || (opaque && search.databases.contains(table.schema())))
                .toList();
    }

    private boolean mayBeObserved(TableName table) {
        return table.schema().equals(own.schema()) || known.claims().observes(table);
    }

    /** Takes note of a statement that is no write. If it removes code that the catalog lacked by then, gives what that may have written. */
    List<TableName> after(Tokens statement, String schema, long seconds) {
        programs.clear();
        schemas = null;
        Tokens tokens = statement.withoutSettings();
        if (tokens.accept("create table")) {
            withoutTriggers.removeIf(table -> known.get(table) == null);
            TableName table = known.spelt(tokens.table(schema));
            if (known.isFollowed(table.schema())) {
                withoutTriggers.add(table);
            }
        } else if (tokens.mentions("trigger", "rename")) {
            withoutTriggers.clear();
        }
        if (seconds > readAt) {
            touched.clear();
            seen.clear();
            used.clear();
            madeSinceLastWrite.clear();
        } else if (tokens.accept("create") && tokens.mentions("trigger")) {
            if (tokens.skipPast("trigger")) {
                tokens.accept("if not exists");
                madeSinceLastWrite.add(SqlText.fold(tokens.table(schema).table()));
            }
        } else if (tokens.accept("drop trigger", "drop view", "drop function", "drop procedure")) {
            tokens.accept("if exists");
            TableName dropped = known.spelt(tokens.table(schema));
            String name = SqlText.fold(dropped.table());
            boolean mayHaveRun = statement.mentions("drop trigger")
                    ? used.contains(new TableName(dropped.schema(), "")) && !madeSinceLastWrite.contains(name)
                    : used.contains(new TableName(dropped.schema(), name));
            if (mayHaveRun && !seen.contains(name)) {
                return known.observed().stream()
                        .filter(table -> touched.contains(table.schema()))
                        .toList();
            }
        }
        return List.of();
    }

    private List<String> schemas() throws SQLException {
        if (schemas == null) {
            schemas = known.catalog().call(MysqlCatalog::schemas);
        }
        return schemas;
    }

    private StoredPrograms programsOf(String schema) throws SQLException {
        if (!programs.containsKey(schema) && schemas().contains(schema)) {
            StoredPrograms found = known.catalog().call(connection -> StoredPrograms.read(connection, schema));
            found.byName().values().forEach(some -> some.forEach(program -> seen.add(program.name())));
            readAt = found.readAt();
            programs.put(schema, found);
        }
        return programs.getOrDefault(schema, NONE);
    }

    /** Follows one statement. */
    private final class Search {

        private final Set<Write> written = new HashSet<>();
        private final Set<TableName> changed = new HashSet<>();
        private final Set<List<Object>> followed = new HashSet<>();
        private final Set<String> databases = new HashSet<>();
        private boolean opaque;

        void follow(Tokens text, String schema) throws SQLException {
            databases.add(schema);
            for (Write write : Writes.in(text, schema)) {
                write(known.spelt(write.table()), write.operation());
            }
            for (TableName named : text.objects(schema, true)) {
                run(known.spelt(named), "ROUTINE");
            }
            for (TableName named : text.objects(schema, false)) {
                TableName object = known.spelt(named);
                if (known.isFollowed(object.schema())) {
                    databases.add(object.schema());
                }
                // A view that is only read may call a function, but few do, so a hidden one is no cause for a gap.
                for (Program view : programsOf(object.schema()).find(object.table(), "VIEW")) {
                    follow(view, object.schema());
                }
            }
        }

        private void follow(Program program, String schema) throws SQLException {
            if (followed.add(List.of(schema, program))) {
                follow(Tokens.of(program.body(), MysqlSyntax.SYNTAX), schema);
            }
        }

        private void run(TableName object, String kind) throws SQLException {
            used.add(new TableName(object.schema(), SqlText.fold(object.table())));
            for (Program program : programsOf(object.schema()).find(object.table(), kind)) {
                opaque |= program.body().isEmpty();
                follow(program, object.schema());
            }
        }

        private void write(TableName table, Operation operation) throws SQLException {
            if (!written.add(new Write(table, operation))) {
                return;
            }
            changed.add(table);
            // A dropped trigger is known only by its database.
            used.add(new TableName(table.schema(), ""));
            StoredPrograms catalog = programsOf(table.schema());
            run(table, operation.name());
            opaque |= known.get(table) != null
                    && !withoutTriggers.contains(table)
                    && (!catalog.showsTriggers()
                            || catalog.find(table.table(), "TABLE").isEmpty());
            for (Program view : catalog.find(table.table(), "VIEW")) {
                opaque |= view.body().isEmpty();
                for (TableName base : Tokens.of(view.body(), MysqlSyntax.SYNTAX).objects(table.schema(), false)) {
                    write(base, operation);
                }
            }
            if (operation != Operation.INSERT) {
                changed.addAll(cascades.get().below(table, operation == Operation.DELETE));
            }
        }
    }
}
