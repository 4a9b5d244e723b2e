package dev.observer.internal.mysql.catalog;

import dev.observer.Operation;
import dev.observer.internal.schema.TableName;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Finds the tables that a statement, or the body of a trigger or a routine, writes by name. In doubt it gives too many. */
public final class Writes {

    private static final String[] VERBS = {
        "insert", "update", "delete", "replace", "load", "select", "do", "call", "with"
    };
    private static final String[] MODIFIERS = {
        "low_priority", "high_priority", "delayed", "quick", "ignore", "into", "table"
    };
    private static final String[] ENDS = {"where", "order", "limit", "returning", ";"};

    /** After these, UPDATE and its like begin no statement. */
    private static final Set<String> WITHIN_A_CLAUSE = Set.of("for", "key", ".");

    private final Tokens tokens;
    private final String schema;
    private final Set<Write> found = new HashSet<>();

    /** The table is spelt as the text has it, and may be a view. */
    public record Write(TableName table, Operation operation) {}

    private record Source(TableName table, String alias) {}

    private Writes(Tokens tokens, String schema) {
        this.tokens = tokens;
        this.schema = schema;
    }

    /** Whether a statement of the binary log is one that changes rows. A query is there only if one of its functions does. */
    public static boolean isWrite(Tokens statement) {
        return statement.withoutSettings().accept(VERBS);
    }

    public static Set<Write> in(Tokens text, String schema) {
        Writes writes = new Writes(text.withoutSettings(), schema);
        writes.scan();
        return writes.found;
    }

    private void scan() {
        String previous = "";
        while (tokens.hasMore()) {
            String word = tokens.keyword();
            switch (WITHIN_A_CLAUSE.contains(previous) ? "" : word) {
                case "insert", "replace" -> {
                    // Each is a function too.
                    if (!tokens.startsWith("(")) {
                        insert(word.equals("replace"));
                    }
                }
                case "load" -> {
                    if (tokens.accept("data", "xml")) {
                        insert(tokens.until("into").mentions("replace"));
                    }
                }
                case "update" -> update();
                case "delete" -> delete();
                default -> {}
            }
            previous = word;
        }
    }

    private void skipModifiers() {
        boolean more = true;
        while (more) {
            more = tokens.accept(MODIFIERS);
        }
    }

    private void insert(boolean replaces) {
        skipModifiers();
        TableName table = tokens.table(schema);
        found.add(new Write(table, Operation.INSERT));
        if (replaces) {
            found.add(new Write(table, Operation.DELETE));
        }
        if (tokens.until(";").mentions("duplicate key update")) {
            found.add(new Write(table, Operation.UPDATE));
        }
    }

    private void update() {
        skipModifiers();
        List<Source> sources = sources(tokens.until("set"));
        tokens.accept("set");
        for (Tokens assignment : tokens.until(ENDS).items()) {
            List<String> column = assignment.dottedName();
            add(sources, column.size() > 1 ? column.get(column.size() - 2) : "", Operation.UPDATE);
        }
    }

    private void delete() {
        skipModifiers();
        boolean startsWithFrom = tokens.accept("from");
        Tokens clauses = tokens.until(ENDS);
        Tokens targets = clauses.until(startsWithFrom ? "using" : "from");
        List<Source> sources = sources(clauses.accept("using", "from") ? clauses : targets.copy());
        for (Tokens target : targets.items()) {
            add(
                    sources,
                    target.dottedName().stream()
                            .filter(part -> !part.equals("*"))
                            .reduce("", (first, next) -> next),
                    Operation.DELETE);
        }
    }

    /** Adds the sources that go by this name, or all if none does. */
    private void add(List<Source> sources, String name, Operation operation) {
        List<Source> named = sources.stream()
                .filter(source -> !name.isEmpty()
                        && (source.alias().equalsIgnoreCase(name)
                                || source.table().table().equalsIgnoreCase(name)))
                .toList();
        (named.isEmpty() ? sources : named).forEach(source -> found.add(new Write(source.table(), operation)));
    }

    /** The tables of a join, without those of its subqueries. */
    private List<Source> sources(Tokens join) {
        List<Source> sources = new ArrayList<>();
        boolean due = true;
        while (join.hasMore()) {
            if (join.startsWith("( select") || join.startsWith("( with")) {
                join.items();
                due = false;
            } else if (!due) {
                due = Set.of(",", "join", "straight_join").contains(join.keyword());
            } else if (!join.accept("(")) {
                TableName table = join.table(schema);
                if (join.accept("partition")) {
                    join.items();
                }
                join.accept("as");
                sources.add(new Source(table, join.copy().name()));
                due = false;
            }
        }
        return sources;
    }
}
