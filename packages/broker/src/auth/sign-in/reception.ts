import { ANONYMOUS, GemingaError, type Principal } from '@geminga/protocol';
import { type Clock, parseAddress, type Timer } from '@geminga/runtime';
import type { AuditLog, SignInRefusal } from '../audit.ts';
import { type Authenticator, type Credentials, type Identity, unauthenticated } from './authenticator.ts';

/** A timer cannot wait much longer, and does not notice when the time of day is set. */
const EXPIRY_STEP_MS = 3_600_000;

export interface SignInContext {
  /** Without it every caller is `anonymous`, and credentials are passed over. */
  readonly authenticator?: Authenticator | undefined;
  readonly audit?: AuditLog | undefined;
  readonly signInFailures?: Record<SignInRefusal['door'], number>;
}

/** Where one door's callers sign in. Every refusal is put in the audit log. */
export class Reception {
  constructor(
    private readonly door: SignInRefusal['door'],
    readonly context: SignInContext,
    readonly clock: Clock,
  ) {}

  /** Calls back before it returns, unless the verdict is pending. `read` may refuse by throwing. */
  signIn(
    address: string | undefined,
    read: () => Credentials,
    admitted: (admission: Admission) => void,
    refused: (reason: GemingaError) => void,
  ): 'pending' | 'done' {
    const admit = ({ role, expiresAt }: Identity): void =>
      admitted(new Admission(this, { role, address }, expiresAt));
    const refuse = (error: unknown): void => refused(this.refuse(address, GemingaError.from(error)));
    let identity: Identity | Promise<Identity>;
    try {
      identity = this.context.authenticator?.identify(read(), parseAddress(address ?? '')?.host) ?? {
        ...ANONYMOUS,
        expiresAt: Infinity,
      };
    } catch (error) {
      refuse(error);
      return 'done';
    }
    if (identity instanceof Promise) identity.then(admit, refuse);
    else admit(identity);
    return identity instanceof Promise ? 'pending' : 'done';
  }

  refuse(address: string | undefined, reason: GemingaError): GemingaError {
    const { audit, signInFailures } = this.context;
    if (signInFailures) signInFailures[this.door]++;
    audit?.signInRefused({ door: this.door, address, reason: reason.message });
    return reason;
  }
}

/** A caller that has signed in, for as long as its credentials last. */
export class Admission {
  constructor(
    private readonly reception: Reception,
    private readonly signedIn: Principal,
    private readonly expiresAt: number,
  ) {}

  /** Whoever it was, also after the credentials have expired. */
  get role(): string {
    return this.signedIn.role;
  }

  /** Throws once the credentials have expired: a request's body can come long after its headers. */
  principal(): Principal {
    if (this.reception.clock.now() >= this.expiresAt) throw this.refuseAsExpired();
    return this.signedIn;
  }

  refuseAsExpired(): GemingaError {
    const when = new Date(this.expiresAt).toISOString();
    const reason = unauthenticated(`the credentials of ${JSON.stringify(this.role)} expired at ${when}`);
    return this.reception.refuse(this.signedIn.address, reason);
  }

  /** Undefined if the credentials last for ever. */
  whenExpired(task: () => void): Timer | undefined {
    if (this.expiresAt === Infinity) return undefined;
    const { clock } = this.reception;
    const wait = (): Timer =>
      clock.after(Math.max(0, Math.min(this.expiresAt - clock.now(), EXPIRY_STEP_MS)), () => {
        if (clock.now() >= this.expiresAt) task();
        else timer = wait();
      });
    let timer = wait();
    return { cancel: () => timer.cancel() };
  }
}
