package dev.observer.internal.sqlite;

/** The names of our TEMP objects. */
record Names(String prefix) {

    boolean isOurs(String name) {
        return name.startsWith(prefix + "_capture_");
    }

    String log() {
        return prefix + "_capture_log";
    }

    String victims(int layout, int width) {
        return prefix + "_capture_victims_" + layout + "_" + width;
    }

    /** How the names of all our triggers on one attachment start. */
    String triggers(Attachment attachment) {
        return prefix + "_capture_" + attachment.id() + "_";
    }
}
