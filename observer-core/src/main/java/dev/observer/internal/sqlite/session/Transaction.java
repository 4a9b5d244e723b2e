package dev.observer.internal.sqlite.session;

import dev.observer.internal.schema.TableName;
import dev.observer.internal.selection.Selection;
import dev.observer.internal.sqlite.catalog.Attachment;
import dev.observer.internal.sqlite.catalog.SchemaStep;
import dev.observer.internal.sqlite.catalog.SqliteCatalog;
import dev.observer.internal.sqlite.trigger.ContextMarks;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What one connection's open transaction has done so far. */
public final class Transaction {

    private final Set<Attachment> locked = new HashSet<>();
    private final List<SchemaStep> steps = new ArrayList<>();
    private final Set<TableName> uncaptured = new LinkedHashSet<>();
    private @Nullable Selection firstSelection;
    private @Nullable String invalidReason;
    private boolean mayHaveRolledBack;

    private final ContextMarks contexts = new ContextMarks();
    private boolean commitFailed;

    /** A write is about to run under this selection. */
    void writesUnder(Selection selection) {
        firstSelection = firstSelection == null ? selection : firstSelection;
    }

    /** It has ended without SQLite's hooks, so its statements wrote nothing. The next transaction takes this object over. */
    void wroteNothing() {
        firstSelection = null;
    }

    /** The selection at the first write, or null if there was none. */
    @Nullable
    Selection firstSelection() {
        return firstSelection;
    }

    /** The observed tables that it may have written to before they had triggers. */
    Set<TableName> uncaptured() {
        return uncaptured;
    }

    public boolean isEmpty() {
        return firstSelection == null && invalidReason == null;
    }

    public Set<Attachment> locked() {
        return locked;
    }

    ContextMarks contexts() {
        return contexts;
    }

    public List<SchemaStep> steps() {
        return steps;
    }

    /** The log may not be the whole truth about this transaction. */
    void invalidate(String reason) {
        invalidReason = reason;
    }

    @Nullable
    String invalidReason() {
        return invalidReason;
    }

    void mayRollBack() {
        mayHaveRolledBack = true;
    }

    void failCommit() {
        mayHaveRolledBack = true;
        commitFailed = true;
    }

    public boolean commitFailed() {
        return commitFailed;
    }

    public boolean mayHaveRolledBack() {
        return mayHaveRolledBack;
    }

    /** Forgets the DDL that a rollback to a savepoint has undone, given the state that the triggers are in. */
    public void keepStepsUpTo(int state) {
        steps.removeIf(step -> step.state() > state);
    }

    void add(SchemaStep step) {
        steps.add(step.own() ? steps.size() : 0, step);
    }

    /** The schema that this transaction's next step would differ from. */
    @Nullable
    public SqliteCatalog latest(Attachment attachment) {
        for (int i = steps.size() - 1; i >= 0; i--) {
            if (steps.get(i).attachment().equals(attachment)) {
                return steps.get(i).catalog();
            }
        }
        return attachment.file().published();
    }
}
