package dev.observer.fault;

import java.util.Set;
import java.util.regex.Pattern;

/**
 * Why a fault may raise an alarm: a {@code ChangesMissed}, a pause at a gap, or a snapshot.
 *
 * @param reasons a regular expression, which each gap's reason must contain
 * @param may the copies that may be told
 * @param must those that must be
 */
record Cause(String reasons, Set<String> may, Set<String> must) {
    static final Set<String> DURABLE = Set.of(Oracle.LEDGER, Oracle.INDEX, Oracle.HOOK);
    static final Set<String> ALL = Set.of(Oracle.LIVE, Oracle.LEDGER, Oracle.INDEX, Oracle.HOOK);

    static final Cause NONE = new Cause("", Set.of(), Set.of());
    static final Cause SNAPSHOT = new Cause("", Set.of(Oracle.INDEX), Set.of(Oracle.INDEX));
    static final Cause RESTORE = ofAll("restored");
    static final Cause RESTORE_WHILE_DOWN = new Cause("restored", ALL, DURABLE);
    static final Cause PRUNING = new Cause("fell behind", ALL, DURABLE);

    static Cause ofAll(String reasons) {
        return new Cause(reasons, ALL, ALL);
    }

    /** Any copy may also be told for this reason. */
    Cause or(String reason) {
        return new Cause(reasons.isEmpty() ? reason : reasons + "|" + reason, ALL, must);
    }

    boolean isRestore() {
        return reasons.contains(RESTORE.reasons);
    }

    boolean explains(String copy, String alarm) {
        return may.contains(copy)
                && (alarm.equals(Copy.SNAPSHOT)
                        || Pattern.compile(reasons).matcher(alarm).find());
    }
}
