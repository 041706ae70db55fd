package dev.dvt.connectors.sql;

import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.names.Address;

/** The errors that all targets word alike. */
public final class Refusals {
    private Refusals() {}

    public static DvtException notAType(String engine, String column, String declaration) {
        return new DvtException(
                ErrorCode.INVALID_MODEL_SETTING,
                "Cannot declare column " + column + ", DVT can land no " + engine + " type spelled: " + declaration,
                "give only a type, such as varchar(20), with no constraint, collation or default");
    }

    public static DvtException breaksViews(Address address, String views) {
        return new DvtException(
                ErrorCode.DEPENDENT_OBJECT,
                "Cannot change the columns of " + address + ", that would break a view that is not the project's: "
                        + views,
                "change or drop the view, or keep the columns that it uses");
    }

    public static DvtException stillNeeded(Address address, String dependent) {
        return new DvtException(
                ErrorCode.DEPENDENT_OBJECT,
                "Cannot drop " + address + ", another object needs it: " + dependent,
                "drop that object first, or select it too");
    }
}
