package compatibility;

import java.util.List;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** Ends a check. */
public final class Verdict {
    private static final Log LOG = LogFactory.getLog(Verdict.class);

    private Verdict() {}

    /** Logs the faults, or else the success, and exits with a status to match. */
    public static void exit(List<String> faults, String success) {
        faults.forEach(LOG::error);
        if (faults.isEmpty()) {
            LOG.info(success);
        }
        System.exit(faults.isEmpty() ? 0 : 1);
    }
}
