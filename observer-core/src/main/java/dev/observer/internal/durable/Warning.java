package dev.observer.internal.durable;

import dev.observer.internal.state.ConsumerRecord;
import dev.observer.internal.state.ConsumerTable;
import dev.observer.internal.state.ConsumerTable.Note;
import java.sql.SQLException;
import java.util.Objects;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** What a consumer that goes on shows in its status, until an operator clears it. */
public final class Warning {

    private static final Log LOG = LogFactory.getLog(Warning.class);
    private static final int MOST_KEPT = 2000;
    private static final String ALSO = " Also, ";

    /** How a text starts that is only for information. It is stored, so it must not change. */
    private static final String NOTICE = "no value was rewritten, though ";

    private final ConsumerTable consumers;
    private final ConsumerRecord owner;
    private @Nullable String text;

    /** It serves one session, which an operator's clearing ends. */
    Warning(ConsumerTable consumers, ConsumerRecord owner) throws SQLException {
        this.consumers = consumers;
        this.owner = owner;
        this.text = consumers.note(owner.name(), Note.WARNING).orElse(null);
    }

    /** Whether a status with this reason is healthy all the same. */
    public static boolean isNotice(String reason) {
        return reason.startsWith(NOTICE);
    }

    /** For something that has happened, and that needs no operator. */
    public void addNotice(String what) throws SQLException {
        add(NOTICE + what);
    }

    /** For something that has happened. What it says already stays, up to a length. */
    public void add(String reason) throws SQLException {
        if (text == null) {
            set(reason);
        } else if (isNotice(text) && !isNotice(reason)) {
            store(reason + ALSO + text, reason);
        } else if (!text.contains(reason)) {
            int cut = text.indexOf(ALSO, MOST_KEPT);
            store((cut < 0 ? text : text.substring(0, cut) + ALSO + "the log has more.") + ALSO + reason, reason);
        }
    }

    /** For a condition, which null ends. */
    public void set(@Nullable String reason) throws SQLException {
        if (!Objects.equals(reason, text)) {
            store(reason, reason);
        }
    }

    private void store(@Nullable String whole, @Nullable String added) throws SQLException {
        if (!consumers.setNote(owner, Note.WARNING, whole)) {
            throw RestartOrPause.restart();
        }
        text = whole;
        if (added != null && isNotice(added)) {
            LOG.info("Durable consumer \"" + owner.name() + "\" goes on: " + added);
        } else if (added != null) {
            LOG.warn("Durable consumer \"" + owner.name() + "\" goes on, but " + added);
        }
    }
}
