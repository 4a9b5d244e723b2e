package dev.observer.internal.mysql.catalog;

import dev.observer.internal.schema.TableName;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Finds what a statement in the binary log does to tables. It has succeeded, so its syntax is not checked. */
public final class DdlParser {

    private final Tokens tokens;
    private final String schema;
    private final Effects effects;

    /** Names are spelt as the statement has them. */
    public interface Effects {

        void createSchema(String name) throws SQLException;

        void dropSchema(String name) throws SQLException;

        void create(TableName table, Definition definition) throws SQLException;

        void drop(TableName table) throws SQLException;

        void rename(TableName from, TableName to) throws SQLException;

        void truncate(TableName table) throws SQLException;

        void alter(TableName table, Alteration alteration) throws SQLException;
    }

    /**
     * What CREATE TABLE says.
     *
     * @param like the table whose columns it takes instead
     * @param selects whether it is filled by a query, whose rows the log then lacks
     */
    public record Definition(
            TableDefinition shape,
            @Nullable TableName like,
            boolean ifAbsent,
            boolean hasForeignKeys,
            List<Cascade> cascades,
            boolean selects) {}

    private DdlParser(Tokens tokens, String schema, Effects effects) {
        this.tokens = tokens;
        this.schema = schema;
        this.effects = effects;
    }

    /** {@code schema} is the statement's default database. */
    public static void parse(Tokens statement, String schema, Effects effects) throws SQLException {
        new DdlParser(statement.withoutSettings(), schema, effects).statement();
    }

    private void statement() throws SQLException {
        switch (tokens.keyword()) {
            case "create" -> create();
            case "drop" -> drop();
            case "rename" -> rename();
            case "alter" -> alter();
            case "truncate" -> {
                tokens.accept("table");
                effects.truncate(tokens.table(schema));
            }
            default -> {}
        }
    }

    private void create() throws SQLException {
        boolean replaces = tokens.accept("or replace");
        if (tokens.accept("database", "schema")) {
            tokens.accept("if not exists");
            String name = tokens.name();
            if (replaces) {
                effects.dropSchema(name);
            }
            effects.createSchema(name);
        } else if (tokens.accept("table")) {
            boolean ifAbsent = tokens.accept("if not exists");
            TableName table = tokens.table(schema);
            if (replaces) {
                effects.drop(table);
            }
            effects.create(table, definition(table, ifAbsent));
        }
    }

    private Definition definition(TableName table, boolean ifAbsent) {
        if (tokens.accept("like", "( like")) {
            return new Definition(TableDefinition.EMPTY, tokens.table(schema), ifAbsent, false, List.of(), false);
        }
        boolean versioned = tokens.mentions("with system versioning");
        // The other engines accept a foreign key, and ignore it.
        boolean keys = tokens.mentions("references")
                && !tokens.mentions("engine = myisam", "engine = aria", "engine = memory");
        List<Cascade> cascades = keys ? Cascade.declaredIn(tokens.copy().items(), table.schema()) : List.of();
        boolean selects = tokens.mentions("select") || !tokens.startsWith("(");
        Map<String, String> types = new LinkedHashMap<>();
        if (!selects) {
            tokens.items().stream()
                    .filter(Alteration::isColumn)
                    .forEach(item -> types.put(item.name(), item.keyword()));
        }
        return new Definition(
                TableDefinition.of(List.copyOf(types.keySet())).withTypes(types).withVersioning(versioned),
                null,
                ifAbsent,
                keys,
                cascades,
                selects);
    }

    private void drop() throws SQLException {
        if (tokens.accept("database", "schema")) {
            tokens.accept("if exists");
            effects.dropSchema(tokens.name());
        } else if (tokens.accept("table", "tables")) {
            tokens.accept("if exists");
            for (Tokens item : tokens.items()) {
                effects.drop(item.table(schema));
            }
        }
    }

    private void rename() throws SQLException {
        if (tokens.accept("table", "tables")) {
            tokens.accept("if exists");
            for (Tokens item : tokens.items()) {
                TableName from = item.table(schema);
                item.skipPast("to");
                effects.rename(from, item.table(schema));
            }
        }
    }

    private void alter() throws SQLException {
        tokens.accept("online");
        boolean ignores = tokens.accept("ignore");
        if (tokens.accept("table")) {
            tokens.accept("if exists");
            TableName table = tokens.table(schema);
            if (!tokens.accept("nowait") && tokens.accept("wait")) {
                tokens.name();
            }
            Alteration alteration = new Alteration(table, tokens, schema);
            if (ignores) {
                alteration.losesRows();
            }
            effects.alter(table, alteration);
        }
    }
}
