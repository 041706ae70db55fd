package dev.dvt.connectors.bucket;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;

/** The keys of objects, as paths with slashes. */
final class Keys {
    private Keys() {}

    /** Without empty parts and dots. Empty if it is absolute, or leads above its start. */
    static Optional<String> normalize(String path) {
        Deque<String> parts = new ArrayDeque<>();
        for (String part : path.split("/", -1)) {
            if (part.equals("..")) {
                if (parts.pollLast() == null) {
                    return Optional.empty();
                }
            } else if (!part.isEmpty() && !part.equals(".")) {
                parts.add(part);
            }
        }
        return path.startsWith("/") ? Optional.empty() : Optional.of(String.join("/", parts));
    }

    /** What the keys within the folder start with. */
    static String asFolder(String key) {
        return key.isEmpty() ? "" : key + "/";
    }

    /** Empty, or ending in a slash. */
    static String folder(String key) {
        return key.substring(0, key.lastIndexOf('/') + 1);
    }

    /** The folder above a folder. */
    static String parent(String folder) {
        return folder.isEmpty() ? "" : folder(folder.substring(0, folder.length() - 1));
    }

    /** The last part of a file's or a folder's key. */
    static String name(String key) {
        String bare = key.endsWith("/") ? key.substring(0, key.length() - 1) : key;
        return bare.substring(bare.lastIndexOf('/') + 1);
    }
}
