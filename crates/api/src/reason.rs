//! The closed set of reasons. They appear in status, Events and `reseat why`, and as metric labels.

macro_rules! reasons {
    ($($severity:ident: $($name:ident),+;)+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
        pub enum Reason { $($($name),+),+ }

        impl Reason {
            pub const ALL: &[Self] = &[$($(Self::$name),+),+];

            pub fn as_str(self) -> &'static str {
                match self { $($(Self::$name => stringify!($name)),+),+ }
            }

            /// Whether a person may have to act; such Events have the type Warning.
            pub fn is_warning(self) -> bool {
                match self { $($(Self::$name)|+ => stringify!($severity) == "warning"),+ }
            }
        }
    };
}

reasons! {
    // An operation makes progress, or waits for something that comes by itself.
    normal: Opened, Started, Committed, Removed, Completed, NoSuccessorDue, Paused,
        WaitingForSlot, WaitingForTurn, NodeLossPending, BackingOff, LeavingTraffic, Held,
        DrainDelay, HookPending, ApprovalNeeded, PodTerminating, ClaimTerminating, ClaimBinding,
        WaitingForSuccessor, SuccessorNotReady, Settling;
    // An operation is blocked.
    warning: IsPrimary;
    warning: BudgetExceeded, LastCopy, AutomationHalted, ClaimInUse, NoSpareVolume,
        DisruptionBudget, MultipleBudgets, LowerOrdinalUnready, HookFailed, Squatter, WriteFailed,
        Undecodable;
    // Hooks, windows and approvals.
    normal: HookBeforeStart, SwitchingOver, OutsideWindow, Approved;
    warning: HookCannotRun, HookOutcomeUnknown, InvalidWindow;
    // An operation's owner, policy or peers are missing.
    normal: OwnerAbsent, PolicyAbsent;
    warning: PeersDown;
    // The successor could not start.
    warning: NoNodeForSuccessor, NoStorageClass, NoCapacity, RehearsalFailed;
    // A hand-over.
    normal: RolledBack;
    warning: FenceMissing, CannotHandOver, ClaimHeld;
    // A move.
    normal: WaitingToCopy, MoverPending, Copying, LastPass, Verified;
    warning: CannotMove, MoverStuck, MoverUnreachable, MoverFailed, CopyFailed, DoesNotFit,
        Unreadable, PauseTooLong;
    // A PVC is expanded.
    normal: Expanding, Expanded;
    warning: ExpansionFailed, GrowthHalted;
    // An operation is cancelled.
    normal: CancelRequested, TriggerCleared, Superseded, RollStopped;
    // An operation is refused.
    warning: NoPolicy, PolicyForbids, PolicyConflict, KeepAnnotation, PodGone, NoOwnClaims,
        NotOwnClaim, ClaimChanged, AnotherOperationOpen, NothingToRestore, WipeBegun,
        NodeTriggerStands, RequestIgnored;
    // Volumes.
    normal: VolumeKept, KeptForSuccessor, VolumeReserved, VolumeInUseAgain, KeepExpired,
        VolumeReleased, WipeScheduled, WaitingForAgent, Wiping, Wiped, VolumeDeleted;
    warning: ReplacedVolumeStays, InvalidAnnotation, WipeFailed, WipeOverdue, CannotWipe, NodeGone;
    normal: VolumeBorrowed, VolumeLocked;
    warning: StorageShared, MachineChanged, NamespaceGone;
    // The node holder.
    normal: NodeHeld, NodeReleased;
    // The guard.
    normal: Guarded, GuardLifted;
    warning: GuardOverlap;
}

impl Reason {
    /// Such an ending does not reject the request itself, so it may be made again at once.
    pub fn is_change_of_subject(self) -> bool {
        matches!(
            self,
            Self::PodGone | Self::TriggerCleared | Self::Superseded
        )
    }

    pub fn parse(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|r| r.as_str() == name)
    }
}
