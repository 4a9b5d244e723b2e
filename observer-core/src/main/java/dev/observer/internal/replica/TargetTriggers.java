package dev.observer.internal.replica;

import static java.util.stream.Collectors.joining;

import dev.observer.internal.config.ReplicaSpec;
import dev.observer.internal.dialect.TargetTable;
import dev.observer.internal.durable.RestartOrPause;
import dev.observer.internal.schema.TableName;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** The target's own triggers on a replica's tables, and which of those tables they write to, as far as their text shows. */
final class TargetTriggers {
    private static final String ADDS_OR_REMOVES = "into|delete\\s+from";
    private static final String WRITES = ADDS_OR_REMOVES + "|update(\\s+or\\s+\\w+)?";

    private final ReplicaSpec spec;
    private final Map<TableWriter, List<TargetTable.Trigger>> triggers;

    /** For each table, the triggers that are on it or write to it. */
    private final Map<TableWriter, Set<String>> reaching = new HashMap<>();

    private final Map<TableWriter, Set<TableWriter>> written = new HashMap<>();
    private final Set<TableWriter> resized = new HashSet<>();

    TargetTriggers(ReplicaSpec spec, Map<TableWriter, List<TargetTable.Trigger>> triggers) {
        this.spec = spec;
        this.triggers = triggers;
        for (TableWriter table : triggers.keySet()) {
            Pattern writes = statement(WRITES, table);
            Pattern resizes = statement(ADDS_OR_REMOVES, table);
            triggers.forEach((owner, own) -> own.forEach(trigger -> {
                if (owner.equals(table) || writes.matcher(trigger.body()).find()) {
                    reaching.computeIfAbsent(table, none -> new TreeSet<>()).add(label(owner, trigger));
                    written.computeIfAbsent(owner, none -> new HashSet<>()).add(table);
                }
                if (resizes.matcher(trigger.body()).find()) {
                    resized.add(table);
                }
            }));
        }
    }

    private static Pattern statement(String verbs, TableWriter table) {
        return Pattern.compile(
                "\\b(" + verbs + ")\\s+(only\\s+)?([^\\s.]+\\.)?[\"'`\\[]?"
                        + Pattern.quote(table.name().table()) + "(?!\\w)",
                Pattern.CASE_INSENSITIVE);
    }

    private static String label(TableWriter owner, TargetTable.Trigger trigger) {
        return trigger.label() + " on " + owner.name();
    }

    boolean exist() {
        return !reaching.isEmpty();
    }

    boolean reach(TableWriter table) {
        return reaching.containsKey(table);
    }

    boolean addOrRemoveRowsOf(TableWriter table) {
        return resized.contains(table);
    }

    /** Whether some of them update the table, and none of those sets a replicated column. */
    boolean updateOnlyOwnColumnsOf(TableWriter table) {
        String column = table.mapping().fields().stream()
                .map(field -> Pattern.quote(field.name()))
                .collect(joining("|", "\"?(", ")\"?\\s*"));
        Pattern update = Pattern.compile(statement("update", table) + "[^;]*", Pattern.CASE_INSENSITIVE);
        Pattern sets = Pattern.compile(
                "(\\bset|,)\\s*(\\([^()]*\\)\\s*=|" + column + "[=\\[.])", Pattern.CASE_INSENSITIVE);
        Pattern assigns = Pattern.compile("\\bnew\\." + column + ":?=", Pattern.CASE_INSENSITIVE);
        List<String> updates = triggers.values().stream()
                .flatMap(List::stream)
                .flatMap(trigger -> update.matcher(trigger.body()).results())
                .map(MatchResult::group)
                .toList();
        return !updates.isEmpty()
                && !addOrRemoveRowsOf(table)
                && updates.stream().noneMatch(sets.asPredicate())
                && triggers.getOrDefault(table, List.of()).stream()
                        .map(TargetTable.Trigger::body)
                        .noneMatch(assigns.asPredicate());
    }

    /** The tables that a write to this one may change. */
    Set<TableWriter> writtenBy(TableWriter table) {
        return written.getOrDefault(table, Set.of());
    }

    RestartOrPause changedColumn(TableWriter table, TargetTable.Field column) {
        return RestartOrPause.pause("column \"" + column.name() + "\" of table " + table.name()
                + " of the target does not keep what the replica writes, because of " + suspects(table) + ". "
                + remedies()
                + ", or list the column in " + spec.property("exclude-columns") + ".");
    }

    RestartOrPause changedRows(TableWriter table) {
        return RestartOrPause.pause("table " + table.name()
                + " of the target does not keep just the rows that the replica writes, because of " + suspects(table)
                + ". "
                + remedies() + ", or list the table in " + spec.property("exclude-tables") + ".");
    }

    CannotApplyException wroteOtherRows(List<TableWriter> tables) {
        return new CannotApplyException(
                suspects(tables.get(0)) + " may have written to rows of table "
                        + tables.get(0).name() + " that did not change in the source. " + remedies()
                        + ", or list the table in " + spec.property("exclude-tables") + ".",
                tables.stream().map(TableWriter::source).toArray(TableName[]::new));
    }

    private String suspects(TableWriter table) {
        Set<String> all = new TreeSet<>();
        triggers.forEach((owner, own) -> own.forEach(trigger -> all.add(label(owner, trigger))));
        return String.join(" or ", reaching.getOrDefault(table, all));
    }

    private String remedies() {
        return "Remove that from the target, have a PostgreSQL target skip triggers with "
                + spec.property("target-triggers") + "=skip";
    }
}
