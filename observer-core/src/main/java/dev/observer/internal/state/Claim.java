package dev.observer.internal.state;

import dev.observer.internal.config.ConsumerSpec;
import dev.observer.internal.entry.Fields;
import dev.observer.internal.schema.Naming;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.selection.ColumnPattern;
import dev.observer.internal.selection.Selection;
import dev.observer.internal.selection.TableFilter;
import dev.observer.internal.selection.TablePattern;
import java.util.List;
import java.util.stream.Stream;

/**
 * What one party wants captured, whichever instance writes. Each party has its own, so that a new subscriber leaves the
 * others' claims as they are. One that includes no table only has its columns followed through DDL, and does not keep them
 * out of the log.
 */
public record Claim(
        List<TablePattern> included,
        List<TablePattern> excluded,
        List<TablePattern> keysOnly,
        List<ColumnPattern> hidden) {

    private static final String ORIGIN = "A stored claim";

    public static List<Claim> of(Selection selection) {
        return selection.wanted().stream()
                .flatMap(filter -> {
                    Claim tables = new Claim(
                            filter.included(),
                            Stream.concat(filter.excluded().stream(), selection.excluded().stream())
                                    .toList(),
                            selection.keysOnly(),
                            selection.hidden());
                    return filter.withheld().isEmpty()
                            ? Stream.of(tables)
                            : Stream.of(tables, new Claim(List.of(), List.of(), List.of(), filter.withheld()));
                })
                .distinct()
                .toList();
    }

    /** A replica copies whole rows, also of a table whose events have only the key. */
    public static List<Claim> of(ConsumerSpec consumer, Selection application) {
        Selection own = consumer.within(application);
        return of(
                consumer.kind() == ConsumerSpec.Kind.REPLICA
                        ? new Selection(own.wanted(), own.excluded(), List.of(), own.hidden())
                        : own);
    }

    public TableFilter filter() {
        return new TableFilter(included, excluded).withholding(included.isEmpty() ? hidden : List.of());
    }

    /** What it keeps out of the log. */
    public List<ColumnPattern> unlogged() {
        return included.isEmpty() ? List.of() : hidden;
    }

    public boolean observes(TableName table, Naming naming) {
        return filter().wants(table, naming);
    }

    public boolean wantsValuesOf(TableName table, Naming naming) {
        return observes(table, naming) && !TablePattern.anyMatches(keysOnly, table, naming);
    }

    /** This is a stored format. */
    byte[] encode() {
        return Fields.encode(List.of(texts(included), texts(excluded), texts(keysOnly), texts(hidden)));
    }

    private static List<String> texts(List<?> patterns) {
        return patterns.stream().map(Object::toString).sorted().toList();
    }

    public static Claim decode(byte[] bytes) {
        Fields fields = Fields.decode(bytes);
        return new Claim(tables(fields, 0), tables(fields, 1), tables(fields, 2), columns(fields, 3));
    }

    static List<TablePattern> tables(Fields fields, int index) {
        return fields.list(index, String.class).stream()
                .map(text -> TablePattern.parse(ORIGIN, text))
                .toList();
    }

    static List<ColumnPattern> columns(Fields fields, int index) {
        return fields.list(index, String.class).stream()
                .map(text -> ColumnPattern.parse(ORIGIN, text))
                .toList();
    }
}
