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

(func $cut_list (param $list i64) (param $length i64) (result i64)
  (i64.store (i32.wrap_i64 (local.get $list)) (local.get $length))
  (i64.const 0))

(func $lowest_bit (param $bits i64) (result i64)
  (i64.ctz (local.get $bits)))

(func $trap (result i64)
  unreachable)

(func $reset_state (result i64)
  (memory.copy (i32.const {state}) (i32.const {fresh_state}) (i32.const {state_bytes}))
  (i64.const 0))

(func $slot (param $slot i64) (result i32)
  (if (i64.ge_u (local.get $slot) (i64.const {state_slots})) (then unreachable))
  (i32.add (i32.const {saved_states}) (i32.mul (i32.wrap_i64 (local.get $slot)) (i32.const {state_bytes}))))

(func $save_state (param $slot i64) (result i64)
  (memory.copy (call $slot (local.get $slot)) (i32.const {state}) (i32.const {state_bytes}))
  (i64.const 0))

(func $restore_state (param $slot i64) (result i64)
  (memory.copy (i32.const {state}) (call $slot (local.get $slot)) (i32.const {state_bytes}))
  (i64.const 0))
