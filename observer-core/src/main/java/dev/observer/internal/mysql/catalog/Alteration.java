package dev.observer.internal.mysql.catalog;

import dev.observer.internal.schema.TableName;
import dev.observer.internal.selection.ExcludedColumn;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What an ALTER TABLE does. A clause that it does not know counts as changing the rows. */
public final class Alteration {

    /** They start an item of a table's definition that is no column. */
    private static final String[] NOT_COLUMNS = {
        "constraint",
        "primary",
        "key",
        "index",
        "unique",
        "foreign",
        "fulltext",
        "spatial",
        "check",
        "partition",
        "period for",
        "period if",
        "vector index",
        "vector key",
        "system versioning"
    };

    /** They start a clause that leaves the rows as they are. */
    private static final Set<String> HARMLESS = Set.of("""
            algorithm alter analyze auto_increment autoextend_size avg_row_length character charset check checksum coalesce \
            collate comment compression default delay_key_write disable enable encrypted encryption encryption_key_id engine \
            force key_block_size lock max_rows min_rows optimize order pack_keys page_compressed page_compression_level \
            partition rebuild remove reorganize repair row_format stats_auto_recalc stats_persistent stats_sample_pages \
            tablespace with without""".split(" "));

    /** By their old names. A dropped column's new name is empty. */
    private final Map<String, String> newNames = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    private final List<Placement> placements = new ArrayList<>();
    private final List<TableName> rewritten = new ArrayList<>();
    private final Set<String> droppedKeys = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    private final List<Cascade> addedCascades;
    private final TableName table;
    private final String defaultSchema;
    private TableName renamed;
    private boolean changesRows;
    private boolean addsFilled;
    private boolean addsKeys;

    private @Nullable Boolean versioned;

    /** {@code after} is a column, or empty for the front; null leaves an old column where it is, and puts a new one last. */
    private record Placement(
            String column,
            String type,
            boolean isNew,
            @Nullable String after) {}

    Alteration(TableName table, Tokens clauses, String defaultSchema) {
        this.table = table;
        this.renamed = table;
        this.defaultSchema = defaultSchema;
        this.addsKeys = clauses.mentions("references");
        this.addedCascades = Cascade.declaredIn(clauses.copy().items(), table.schema());
        for (Tokens clause : clauses.items()) {
            // A list of partitions or of columns to sort by goes on past the commas.
            boolean last = clause.mentions("partition", "order by");
            read(clause);
            if (last) {
                break;
            }
        }
    }

    static boolean isColumn(Tokens item) {
        return Arrays.stream(NOT_COLUMNS).noneMatch(item::startsWith);
    }

    private void read(Tokens clause) {
        if (clause.mentions("system versioning")) {
            versioned = !clause.startsWith("drop");
            changesRows = true;
        }
        String verb = clause.keyword();
        switch (verb) {
            case "add" -> add(clause);
            case "drop" -> drop(clause);
            case "change", "modify" -> change(clause, verb.equals("change"));
            case "rename" -> rename(clause);
            case "truncate", "discard", "import" -> rewritten.add(table);
            case "exchange", "convert" -> exchange(clause);
            default -> changesRows |= !HARMLESS.contains(verb) || clause.mentions("blackhole");
        }
    }

    private void add(Tokens clause) {
        boolean column = clause.accept("column");
        clause.accept("if not exists");
        for (Tokens item : clause.startsWith("(") ? clause.items() : List.of(clause)) {
            if ((column && item.equals(clause)) || isColumn(item)) {
                String name = item.name();
                addsFilled |= item.mentions("not null", "as", "auto_increment", "serial", "primary", "key", "timestamp")
                        || (item.mentions("default") && !item.mentions("default null"));
                placements.add(new Placement(name, item.copy().keyword(), true, position(item)));
            } else {
                changesRows |= item.mentions("primary key");
            }
        }
    }

    private void drop(Tokens clause) {
        if (clause.accept("column") || isColumn(clause)) {
            clause.accept("if exists");
            newNames.put(clause.name(), "");
        } else if (clause.startsWith("partition")) {
            rewritten.add(table);
        } else {
            changesRows |= clause.names().stream().anyMatch("primary"::equalsIgnoreCase);
            if (clause.accept("foreign key", "constraint")) {
                clause.accept("if exists");
                droppedKeys.add(clause.name());
            }
        }
    }

    private void change(Tokens clause, boolean renames) {
        clause.accept("column");
        clause.accept("if exists");
        String old = clause.name();
        String name = renames ? clause.name() : old;
        newNames.put(old, name);
        placements.add(new Placement(name, clause.copy().keyword(), false, position(clause)));
    }

    private void rename(Tokens clause) {
        if (clause.accept("column")) {
            clause.accept("if exists");
            String old = clause.name();
            clause.accept("to");
            newNames.put(old, clause.name());
        } else if (!clause.accept("index", "key")) {
            clause.accept("to", "as", "=");
            renamed = clause.table(defaultSchema);
        }
    }

    private void exchange(Tokens clause) {
        if (clause.skipPast("table")) {
            rewritten.addAll(List.of(table, clause.table(defaultSchema)));
        } else {
            changesRows = true;
        }
    }

    private static @Nullable String position(Tokens definition) {
        return definition.skipPast("after") ? definition.name() : definition.skipPast("first") ? "" : null;
    }

    /** With ALTER IGNORE, rows that a new unique key refuses are deleted. */
    void losesRows() {
        rewritten.add(table);
    }

    /** Drops and renames all refer to the old names, so two columns can swap theirs. */
    public TableDefinition apply(TableDefinition before) {
        List<String> columns = new ArrayList<>(before.columns().stream()
                .map(this::newName)
                .filter(column -> !column.isEmpty())
                .toList());
        Map<String, String> types = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        before.types().forEach((column, type) -> types.put(newName(column), type));
        for (Placement placement : placements) {
            int at = TableDefinition.indexOf(columns, placement.column());
            if (!placement.isNew() || at < 0) {
                types.put(placement.column(), placement.type());
            }
            String after = placement.after();
            if (placement.isNew() ? at < 0 : at >= 0 && after != null) {
                columns.removeIf(placement.column()::equalsIgnoreCase);
                columns.add(
                        after == null ? columns.size() : TableDefinition.indexOf(columns, after) + 1,
                        placement.column());
            }
        }
        return new TableDefinition(
                        List.copyOf(columns),
                        Set.of(),
                        before.cascades(),
                        versioned != null ? versioned : before.versioned(),
                        Map.of(),
                        "")
                .withTypes(types)
                .withSecrets(before.secrets().stream()
                        .map(secret -> new ExcludedColumn(newName(secret.column()), secret.entry()))
                        .filter(secret -> !secret.column().isEmpty()));
    }

    /** Empty for a column that it drops. */
    public String newName(String column) {
        return newNames.getOrDefault(column, column);
    }

    /** New names by old ones. */
    public Map<String, String> renamedColumns(TableDefinition before) {
        return before.columns().stream()
                .filter(column -> !newName(column).isEmpty() && !newName(column).equals(column))
                .collect(Collectors.toMap(column -> column, this::newName));
    }

    /** Whether rows may now differ by more than columns that are null. */
    public boolean requiresReread(TableDefinition before) {
        return changesRows
                || before.columns().stream().anyMatch(newNames::containsKey)
                || (addsFilled && !apply(before).hasColumns(before.columns()));
    }

    /** Whether it redefines no column, and gives no column's name to another. */
    public boolean keepsValues(TableDefinition before) {
        List<String> after = apply(before).columns();
        return !changesRows
                && placements.stream().allMatch(Placement::isNew)
                && newNames.keySet().stream().allMatch(old -> TableDefinition.indexOf(after, old) < 0);
    }

    /** The table's name afterwards. */
    public TableName renamed() {
        return renamed;
    }

    /** The tables that gain or lose rows which the log does not have. */
    public List<TableName> rewritten() {
        return rewritten;
    }

    public boolean addsForeignKeys() {
        return addsKeys;
    }

    public List<Cascade> addedCascades() {
        return addedCascades;
    }

    /** The names of the foreign keys and other constraints that it drops. The set ignores case. */
    public Set<String> droppedKeys() {
        return droppedKeys;
    }
}
