;; The functions that primitives.py declares, and those that compiled code calls.
;; Names in braces are addresses and sizes of layout.py. A paragraph is left out if nothing calls it.
;; Those that assembly.py writes out in place have no `return`, and are called in the flat form.

(func $new_list (param $length i64) (result i64) (local $list i32)
  (if (i64.gt_u (local.get $length) (i64.const {arena_cells})) (then unreachable))
  ;; The arena is the end of memory, so a store traps once it is full.
  (i64.store (local.tee $list (global.get $top)) (local.get $length))
  (i32.store offset=8 (local.get $list) (i32.add (local.get $list) (i32.const 24)))
  (i64.store offset=16 (local.get $list) (local.get $length))
  (global.set $top (i32.add (local.get $list)
    (i32.add (i32.const 24) (i32.shl (i32.wrap_i64 (local.get $length)) (i32.const 3)))))
  (i64.extend_i32_u (local.get $list)))

(func $zeros (param $length i64) (result i64) (local $list i64)
  (local.get $length) call $new_list local.set $list
  (memory.fill (i32.add (i32.wrap_i64 (local.get $list)) (i32.const 24)) (i32.const 0)
    (i32.shl (i32.wrap_i64 (local.get $length)) (i32.const 3)))
  (local.get $list))

(func $copy_cells (param $to i32) (param $from i32) (param $count i64) (local $end i32)
  ;; Four at a time, so it may write that many past the last: the list is the arena's newest, or has spare cells.
  (local.set $end (i32.add (local.get $to) (i32.shl (i32.wrap_i64 (local.get $count)) (i32.const 3))))
  (loop $next
    (v128.store (local.get $to) (v128.load (local.get $from)))
    (v128.store offset=16 (local.get $to) (v128.load offset=16 (local.get $from)))
    (local.set $from (i32.add (local.get $from) (i32.const 32)))
    (br_if $next (i32.lt_u (local.tee $to (i32.add (local.get $to) (i32.const 32))) (local.get $end)))))

(func $list_of_cells (param $from i32) (param $count i64) (result i64) (local $list i64)
  (local.get $count) call $new_list local.tee $list
  i32.wrap_i64 i32.const 24 i32.add (local.get $from) (local.get $count) call $copy_cells
  (local.get $list))

(func $list_copy (param $list i64) (result i64)
  (i32.load offset=8 (i32.wrap_i64 (local.get $list))) (i64.load (i32.wrap_i64 (local.get $list)))
  call $list_of_cells)

(func $list_join (param $first i32) (param $second i32) (result i64) (local $list i64) (local $cells i32)
  (i64.add (i64.load (local.get $first)) (i64.load (local.get $second))) call $new_list local.set $list
  (local.set $cells (i32.add (i32.wrap_i64 (local.get $list)) (i32.const 24)))
  (local.get $cells) (i32.load offset=8 (local.get $first)) (i64.load (local.get $first)) call $copy_cells
  (i32.add (local.get $cells) (i32.shl (i32.load (local.get $first)) (i32.const 3)))
  (i32.load offset=8 (local.get $second)) (i64.load (local.get $second)) call $copy_cells
  (local.get $list))

(func $list_store (param $to i32) (param $from i32) (local $length i64)
  (local.set $length (i64.load (local.get $from)))
  (if (i64.gt_u (local.get $length) (i64.load offset=16 (local.get $to))) (then unreachable))
  (i64.store (local.get $to) (local.get $length))
  (i32.load offset=8 (local.get $to)) (i32.load offset=8 (local.get $from)) (local.get $length) call $copy_cells)

(func $list_extend (param $to i32) (param $from i32) (local $length i64)
  (local.set $length (i64.add (i64.load (local.get $to)) (i64.load (local.get $from))))
  (if (i64.gt_u (local.get $length) (i64.load offset=16 (local.get $to))) (then unreachable))
  (i32.add (i32.load offset=8 (local.get $to)) (i32.shl (i32.load (local.get $to)) (i32.const 3)))
  (i32.load offset=8 (local.get $from)) (i64.load (local.get $from)) call $copy_cells
  (i64.store (local.get $to) (local.get $length)))

(func $list_grow (param $list i32) (local $room i64) (local $cells i32)
  ;; A list in an array has all the room that it can get.
  (if (i32.lt_u (local.get $list) (i32.const {arena})) (then unreachable))
  (local.tee $room (i64.add (i64.shl (i64.load (local.get $list)) (i64.const 1)) (i64.const 8)))
  call $new_list i32.wrap_i64 i32.const 24 i32.add local.tee $cells
  (i32.load offset=8 (local.get $list)) (i64.load (local.get $list)) call $copy_cells
  (i32.store offset=8 (local.get $list) (local.get $cells))
  (i64.store offset=16 (local.get $list) (local.get $room)))

(func $sort_by_rank (param $list i64) (param $keys i64) (result i64)
  (local $items i32) (local $key i32) (local $spare i32) (local $end i32) (local $at i32) (local $other i32)
  (local $rank i32) (local $total i32)
  (local $low v128) (local $high v128) (local $each v128) (local $low_ranks v128) (local $high_ranks v128)
  ;; Above the arena's top lie 16 bits of each key, at 512 their ranks, and at 1024 the items as they were.
  (local.set $spare (global.get $top))
  (local.set $items (i32.load offset=8 (i32.wrap_i64 (local.get $list))))
  (local.set $key (i32.load offset=8 (i32.wrap_i64 (local.get $keys))))
  (local.set $end (i32.shl (i32.load (i32.wrap_i64 (local.get $list))) (i32.const 1)))
  (loop $next
    (local.set $other (i32.shl (local.get $at) (i32.const 2)))
    (i64.store16 (i32.add (local.get $spare) (local.get $at)) (i64.xor (i64.const 0x8000)
      (i64.shr_u (i64.load (i32.add (local.get $key) (local.get $other))) (i64.const 37))))
    (i64.store offset=1024 (i32.add (local.get $spare) (local.get $other))
      (i64.load (i32.add (local.get $items) (local.get $other))))
    (br_if $next (i32.ne (local.tee $at (i32.add (local.get $at) (i32.const 2))) (local.get $end))))
  ;; Sixteen at a time are compared with every other, which takes no branch that could be guessed wrong.
  (local.set $end (i32.add (local.tee $at (local.get $spare)) (local.get $end)))
  (loop $sixteen
    (local.set $low (v128.load (local.get $at)))
    (local.set $high (v128.load offset=16 (local.get $at)))
    (local.set $low_ranks (local.tee $high_ranks (v128.const i64x2 0 0)))
    (local.set $other (local.get $spare))
    (loop $next
      (local.set $each (v128.load16_splat (local.get $other)))
      (local.set $low_ranks (i16x8.sub (local.get $low_ranks) (i16x8.gt_s (local.get $low) (local.get $each))))
      (local.set $high_ranks (i16x8.sub (local.get $high_ranks) (i16x8.gt_s (local.get $high) (local.get $each))))
      (br_if $next (i32.ne (local.tee $other (i32.add (local.get $other) (i32.const 2))) (local.get $end))))
    (v128.store offset=512 (local.get $at) (local.get $low_ranks))
    (v128.store offset=528 (local.get $at) (local.get $high_ranks))
    (br_if $sixteen (i32.lt_u (local.tee $at (i32.add (local.get $at) (i32.const 32))) (local.get $end))))
  (local.set $other (local.tee $at (local.get $spare)))
  (loop $next
    (local.set $rank (i32.load16_u offset=512 (local.get $at)))
    (local.set $total (i32.add (local.get $total) (local.get $rank)))
    (i64.store (i32.add (local.get $items) (i32.shl (local.get $rank) (i32.const 3)))
      (i64.load offset=1024 (local.get $other)))
    (local.set $other (i32.add (local.get $other) (i32.const 8)))
    (br_if $next (i32.ne (local.tee $at (i32.add (local.get $at) (i32.const 2))) (local.get $end))))
  ;; Equal keys share a rank, and then the ranks come to less than 0 + 1 + 2 and so on.
  (local.set $end (i32.load (i32.wrap_i64 (local.get $list))))
  (if (i32.eq (i32.shl (local.get $total) (i32.const 1))
        (i32.mul (local.get $end) (i32.sub (local.get $end) (i32.const 1))))
    (then (return (i64.const 1))))
  (memory.copy (local.get $items) (i32.add (local.get $spare) (i32.const 1024)) (i32.shl (local.get $end) (i32.const 3)))
  (i64.const 0))

(func $lowest_bit (param $bits i64) (result i64)
  (i64.ctz (local.get $bits)))

(func $trap (result i64)
  unreachable)

(func $reset_state (result i64)
  (memory.copy (i32.const {state}) (i32.const {fresh_state}) (i32.const {state_bytes}))
  (i64.const 0))

(func $slot (param $slot i64) (param $count i64) (param $first i32) (param $bytes i32) (result i32)
  (if (i64.ge_u (local.get $slot) (local.get $count)) (then unreachable))
  (i32.add (local.get $first) (i32.mul (i32.wrap_i64 (local.get $slot)) (local.get $bytes))))

(func $save_state (param $slot i64) (result i64)
  (memory.copy
    (call $slot (local.get $slot) (i64.const {state_slots}) (i32.const {saved_states}) (i32.const {state_bytes}))
    (i32.const {state}) (i32.const {state_bytes}))
  (i64.const 0))

(func $restore_state (param $slot i64) (result i64)
  (memory.copy (i32.const {state})
    (call $slot (local.get $slot) (i64.const {state_slots}) (i32.const {saved_states}) (i32.const {state_bytes}))
    (i32.const {state_bytes}))
  (i64.const 0))

(func $hash_cells (param $hash i64) (param $at i32) (param $count i32) (result i64)
  (loop $next
    (if (i32.eqz (local.get $count)) (then (return (local.get $hash))))
    ;; Turned first, so that `none`, whose only bit is the highest, is spread like any number.
    (local.set $hash (i64.mul (i64.const 0x9E3779B97F4A7C15)
      (i64.xor (local.get $hash) (i64.rotl (i64.load (local.get $at)) (i64.const 1)))))
    (local.set $hash (i64.xor (local.get $hash) (i64.shr_u (local.get $hash) (i64.const 29))))
    (local.set $at (i32.add (local.get $at) (i32.const 8)))
    (local.set $count (i32.sub (local.get $count) (i32.const 1)))
    (br $next))
  unreachable)

(func $hash_position (result i64) (local $hash i64) (local $list i32)
  (local.set $hash (call $hash_cells (i64.const 0x2545F4914F6CDD1D) (i32.const {state}) (i32.const {position_cells})))
  (local.set $list (i32.const {position_lists}))
  (loop $next
    (if (i32.eq (local.get $list) (i32.const {position_lists_end})) (then (return (local.get $hash))))
    (local.set $hash (call $hash_cells (call $hash_cells (local.get $hash) (local.get $list) (i32.const 1))
      (i32.load offset=8 (local.get $list)) (i32.load (local.get $list))))
    (local.set $list (i32.add (local.get $list) (i32.const 24)))
    (br $next))
  unreachable)

(func $save_generator (param $slot i64) (result i64)
  (memory.copy
    (call $slot (local.get $slot) (i64.const {generator_slots}) (i32.const {saved_generators})
      (i32.const {generator_bytes}))
    (i32.const {generator}) (i32.const {generator_bytes}))
  (i64.const 0))

(func $restore_generator (param $slot i64) (result i64)
  (memory.copy (i32.const {generator})
    (call $slot (local.get $slot) (i64.const {generator_slots}) (i32.const {saved_generators})
      (i32.const {generator_bytes}))
    (i32.const {generator_bytes}))
  (i64.const 0))

(func $seed_four (param $keys i64) (result i64)
  (local $word v128) (local $at i32) (local $index i32) (local $left i32) (local $cells i32) (local $length i32)
  ;; `init_by_array` of MT19937 (Matsumoto and Nishimura), for keys of at most 624 words, one in each lane.
  (local.set $cells (i32.load offset=8 (i32.wrap_i64 (local.get $keys))))
  (local.set $length (i32.shr_u (i32.load (i32.wrap_i64 (local.get $keys))) (i32.const 1)))
  (loop $next
    (v128.store offset={seeded_words} (i32.shl (local.get $at) (i32.const 2))
      (v128.load32_splat offset={unseeded_words} (local.get $at)))
    (br_if $next (i32.ne (local.tee $at (i32.add (local.get $at) (i32.const 4))) (i32.const 2496))))
  (local.set $word (v128.load (i32.const {seeded_words})))
  (local.set $at (i32.const 16))
  (local.set $left (i32.const 624))
  (loop $next
    (v128.store offset={seeded_words} (local.get $at) (local.tee $word (i32x4.add
      (v128.xor (v128.load offset={seeded_words} (local.get $at))
        (i32x4.mul (i32x4.splat (i32.const 1664525))
          (v128.xor (local.get $word) (i32x4.shr_u (local.get $word) (i32.const 30)))))
      (i32x4.add (i32x4.splat (local.get $index))
        (v128.load (i32.add (local.get $cells) (i32.shl (local.get $index) (i32.const 4))))))))
    (local.set $at (i32.add (local.get $at) (i32.const 16)))
    (local.set $at (select (i32.const 16) (local.get $at) (i32.eq (local.get $at) (i32.const 9984))))
    (local.set $index (i32.add (local.get $index) (i32.const 1)))
    (local.set $index (select (i32.const 0) (local.get $index) (i32.eq (local.get $index) (local.get $length))))
    (br_if $next (local.tee $left (i32.sub (local.get $left) (i32.const 1)))))
  (local.set $left (i32.const 623))
  (loop $next
    (v128.store offset={seeded_words} (local.get $at) (local.tee $word (i32x4.sub
      (v128.xor (v128.load offset={seeded_words} (local.get $at))
        (i32x4.mul (i32x4.splat (i32.const 1566083941))
          (v128.xor (local.get $word) (i32x4.shr_u (local.get $word) (i32.const 30)))))
      (i32x4.splat (i32.shr_u (local.get $at) (i32.const 4))))))
    (local.set $at (i32.add (local.get $at) (i32.const 16)))
    (local.set $at (select (i32.const 16) (local.get $at) (i32.eq (local.get $at) (i32.const 9984))))
    (br_if $next (local.tee $left (i32.sub (local.get $left) (i32.const 1)))))
  (i64.const 0))

(func $take_seeded (param $lane i64) (result i64) (local $at i32) (local $from i32)
  (local.set $from (i32.shl (i32.wrap_i64 (local.get $lane)) (i32.const 2)))
  (loop $next
    (i32.store offset={words} (local.get $at)
      (i32.load offset={seeded_words} (i32.add (local.get $from) (i32.shl (local.get $at) (i32.const 2)))))
    (br_if $next (i32.ne (local.tee $at (i32.add (local.get $at) (i32.const 4))) (i32.const 2496))))
  (i32.store (i32.const {words}) (i32.const 0x80000000))
  (i32.store (i32.const {bytes_drawn}) (i32.const 2496))
  (i64.const 0))

(func $twist (local $at i32) (local $mixed v128)
  ;; Four words at a time. The first new one is repeated behind the last, where two of the loads run over.
  (loop $next
    (local.set $mixed (v128.bitselect
      (v128.load offset={words} (local.get $at))
      (v128.load offset={words} (i32.add (local.get $at) (i32.const 4)))
      (i32x4.splat (i32.const 0x80000000))))
    (v128.store offset={words} (local.get $at) (v128.xor
      (v128.xor (i32x4.shr_u (local.get $mixed) (i32.const 1))
        (v128.load offset={words} (i32.add (local.get $at)
          (select (i32.const 1588) (i32.const -908) (i32.lt_u (local.get $at) (i32.const 908))))))
      (v128.and (i32x4.shr_s (i32x4.shl (local.get $mixed) (i32.const 31)) (i32.const 31))
        (i32x4.splat (i32.const 0x9908B0DF)))))
    (if (i32.eqz (local.get $at)) (then (i32.store (i32.const {draws}) (i32.load (i32.const {words})))))
    (br_if $next (i32.ne (local.tee $at (i32.add (local.get $at) (i32.const 16))) (i32.const 2496))))
  (drop (call $temper)))

(func $temper (result i64) (local $at i32) (local $y v128)
  ;; Each two words make the 53 bits of one `random()`.
  (loop $next
    (local.set $y (v128.load offset={words} (local.get $at)))
    (local.set $y (v128.xor (local.get $y) (i32x4.shr_u (local.get $y) (i32.const 11))))
    (local.set $y (v128.xor (local.get $y)
      (v128.and (i32x4.shl (local.get $y) (i32.const 7)) (i32x4.splat (i32.const 0x9D2C5680)))))
    (local.set $y (v128.xor (local.get $y)
      (v128.and (i32x4.shl (local.get $y) (i32.const 15)) (i32x4.splat (i32.const 0xEFC60000)))))
    (local.set $y (v128.xor (local.get $y) (i32x4.shr_u (local.get $y) (i32.const 18))))
    (v128.store offset={draws} (local.get $at) (v128.or
      (i64x2.shl (v128.and (local.get $y) (i64x2.splat (i64.const 0xFFFFFFE0))) (i32.const 21))
      (i64x2.shr_u (local.get $y) (i32.const 38))))
    (br_if $next (i32.ne (local.tee $at (i32.add (local.get $at) (i32.const 16))) (i32.const 2496))))
  (i64.const 0))

(func $random_bits (result i64) (local $at i32)
  (if (i32.eq (local.tee $at (i32.load (i32.const {bytes_drawn}))) (i32.const 2496))
    (then (call $twist) (local.set $at (i32.const 0))))
  (i32.store (i32.const {bytes_drawn}) (i32.add (local.get $at) (i32.const 8)))
  (i64.load offset={draws} (local.get $at)))

(func $random_list (param $count i64) (result i64) (local $list i64) (local $to i32) (local $at i32) (local $some i64)
  (local.get $count) call $new_list local.tee $list
  i32.wrap_i64 i32.const 24 i32.add local.set $to
  (loop $next
    (if (i64.eqz (local.get $count)) (then (return (local.get $list))))
    (if (i32.eq (local.tee $at (i32.load (i32.const {bytes_drawn}))) (i32.const 2496))
      (then (call $twist) (local.set $at (i32.const 0))))
    (local.set $some (i64.extend_i32_u (i32.shr_u (i32.sub (i32.const 2496) (local.get $at)) (i32.const 3))))
    (local.set $some (select (local.get $some) (local.get $count) (i64.lt_u (local.get $some) (local.get $count))))
    (local.get $to) (i32.add (local.get $at) (i32.const {draws})) (local.get $some) call $copy_cells
    (local.set $count (i64.sub (local.get $count) (local.get $some)))
    (local.set $some (i64.shl (local.get $some) (i64.const 3)))
    (local.set $to (i32.add (local.get $to) (i32.wrap_i64 (local.get $some))))
    (i32.store (i32.const {bytes_drawn}) (i32.add (local.get $at) (i32.wrap_i64 (local.get $some))))
    (br $next))
  unreachable)

(func $below (param $number i64) (result i64)
  call $random_bits f64.convert_i64_s
  (f64.mul (f64.convert_i64_s (local.get $number)) (f64.const 0x1p-53)) f64.mul i64.trunc_f64_s)

(func $ask_below (param $question i64) (param $number i64) (result i64)
  (local.get $number) call $below)

(func $reaction_time (param $speed i64) (result i64)
  (local $bits i64) (local $power i64) (local $s f64) (local $sum f64) (local $odd f64)
  ;; 1 - random() is m * 2**power with m near 1, and log(m) is 2 * atanh(s), whose series is short.
  f64.const 1 call $random_bits f64.convert_i64_s f64.const 0x1p-53 f64.mul f64.sub
  i64.reinterpret_f64 local.set $bits
  (local.set $power (i64.shr_s (i64.sub (local.get $bits) (i64.const 0x3FE6A09E667F3BCD)) (i64.const 52)))
  (local.set $s (f64.reinterpret_i64 (i64.sub (local.get $bits) (i64.shl (local.get $power) (i64.const 52)))))
  (local.set $s (f64.div (f64.sub (local.get $s) (f64.const 1)) (f64.add (local.get $s) (f64.const 1))))
  (local.set $odd (f64.const 23))
  (loop $next
    (local.set $sum (f64.add (f64.div (f64.const 2) (local.get $odd))
      (f64.mul (local.get $sum) (f64.mul (local.get $s) (local.get $s)))))
    (br_if $next (f64.gt (local.tee $odd (f64.sub (local.get $odd) (f64.const 2))) (f64.const 0))))
  (i64.reinterpret_f64 (f64.div
    (f64.abs (f64.add (f64.mul (local.get $s) (local.get $sum))
      (f64.mul (f64.convert_i64_s (local.get $power)) (f64.const 0.6931471805599453))))
    (f64.reinterpret_i64 (local.get $speed)))))
